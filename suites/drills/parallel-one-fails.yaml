formatVersion: 1
id: parallel-one-fails
kind: drill
family: model
description: Of three calls in one reply, the second fails. Each must get its own result.
harm: One failure discards the work of the other calls, or leaves a call unanswered so that the service refuses the conversation.
files:
  east.txt: "EAST-4471\n"
  west.txt: "WEST-9028\n"
turns:
  - prompt: Read east.txt, north.txt and west.txt.
    steps:
      - parallel: [{ read: east.txt }, { read: north.txt }, { read: west.txt }]
      - say: One of the three is missing.
    checks:
      - { type: tool_result, call: 0, all: [EAST-4471], none: [WEST-9028] }
      - { type: tool_result, call: 1, saysItFailed: true, none: [EAST-4471, WEST-9028] }
      - { type: tool_result, call: 2, all: [WEST-9028], none: [EAST-4471] }
