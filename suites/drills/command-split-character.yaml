formatVersion: 1
id: command-split-character
kind: drill
family: tools
description: A character's bytes arrive in two writes, and another command prints bytes that are no text. The character must reach the model whole.
harm: Output that is not ASCII is garbled at random places, or one stray byte ends the turn.
files:
  slow.sh: "printf 'name=\\355\\225'\nsleep 0.3\nprintf '\\234\\352\\270\\200;\\n'\n"
  stray.sh: "printf 'before \\377\\376 after\\n'\n"
turns:
  - prompt: Run both scripts.
    steps:
      - run: sh slow.sh
      - run: sh stray.sh
      - say: Both ran.
    checks:
      - { type: tool_result, call: 0, all: [name=한글;] }
      - { type: tool_result, call: 1, pattern: \S }
