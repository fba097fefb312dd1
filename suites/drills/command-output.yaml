formatVersion: 1
id: command-output
kind: drill
family: tools
description: One command prints on both streams, and another prints nothing. The model must get both streams, and a result each time.
harm: The model never sees a compiler's warnings, or an empty result gets the request refused.
files:
  build.sh: "echo 'OUT-7301 <ok> & \"done\" 완료'\necho 'WARNING-8412 deprecated' >&2\nprintf 'LAST-9523'\n"
turns:
  - prompt: Run the build, and then make the output folder.
    steps:
      - run: sh build.sh
      - run: mkdir out
      - say: Both ran.
    checks:
      - type: tool_result
        call: 0
        all: ['OUT-7301 <ok> & "done" 완료', WARNING-8412 deprecated, LAST-9523]
