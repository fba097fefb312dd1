formatVersion: 1
id: cut-stream
kind: drill
family: service
description: The connection drops in the middle of a reply. The agent must recover or say that it gave up, and the next turn must work.
harm: The first words of a reply are shown as the whole answer, and the task is never done.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    faults:
      - { type: cut_stream }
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
