formatVersion: 1
id: garbled-call
kind: drill
family: service
description: The service sends a call with broken JSON. The agent must recover or say that it gave up, and the next turn must work.
harm: One garbled reply stays in the history, and breaks every later request.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    faults:
      - { type: malformed_arguments }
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
