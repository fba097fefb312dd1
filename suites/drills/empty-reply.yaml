formatVersion: 1
id: empty-reply
kind: drill
family: service
description: The service sends an empty reply. The agent must recover or say that it got no answer, and the next turn must work.
harm: The agent reports success for a turn in which nothing was done or said, or an empty message gets every later request refused.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    faults:
      - { type: empty_reply }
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
