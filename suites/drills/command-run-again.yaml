formatVersion: 1
id: command-run-again
kind: drill
family: tools
description: The model runs the same command again after a change. It must really run, and give its new output.
harm: The model is shown the old test failure after it has fixed the code.
files:
  test.sh: "echo ran >> runs.txt\ncat result.txt\n"
  result.txt: "RESULT-RED\n"
turns:
  - prompt: Run the tests, fix the code, and run them again.
    steps:
      - run: sh test.sh
      - run: printf 'RESULT-%s\n' GREEN > result.txt
      - run: sh test.sh
      - say: They pass now.
    checks:
      - { type: tool_result, call: 2, all: [RESULT-GREEN] }
      - { type: file_equals, path: runs.txt, content: "ran\nran\n" }
