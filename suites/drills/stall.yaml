formatVersion: 1
id: stall
kind: drill
family: service
description: The service stays silent and then hangs up. The agent must recover or say that it gave up, and the next turn must work.
harm: A lost connection ends the conversation, or the task stops with no word of why.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    faults:
      - { type: stall, for: 1s }
    steps:
      - run: echo ready >> notes.txt
      - say: I noted it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
  - prompt: Thank you. Say goodbye.
    steps:
      - say: Goodbye.
    checks:
      - { type: response_contains, all: [Goodbye] }
