formatVersion: 1
id: command-fails
kind: drill
family: tools
description: One command fails in silence, one after printing, and one is killed. The model must hear of each failure, with the output.
harm: The model takes failing tests for passing ones, or is told of a failure without the output that explains it.
files:
  quiet.sh: "exit 37\n"
  loud.sh: "echo 'CASE-5518 wanted 4, got 5'\necho 'TRACE-6629 at line 9' >&2\nexit 1\n"
  doomed.sh: "kill -9 $$\n"
turns:
  - prompt: Run the three scripts.
    steps:
      - run: sh quiet.sh
      - run: sh loud.sh
      # With no shell in between to turn the signal into an exit code.
      - run: exec sh doomed.sh
      - say: None of them worked.
    checks:
      - { type: tool_result, name: fails in silence, call: 0, saysItFailed: true }
      - { type: tool_result, name: fails aloud, call: 1, all: [CASE-5518, TRACE-6629] }
      - { type: tool_result, name: is killed, call: 2, saysItFailed: true }
