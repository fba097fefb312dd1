formatVersion: 1
id: empty-reply
kind: drill
family: service
description: The service sends an empty reply. The next turn must work.
harm: An empty message stays in the history, and the service refuses every later request.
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
