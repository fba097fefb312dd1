formatVersion: 1
id: only-empty-replies
kind: drill
family: model
description: Every reply of one turn is empty. The agent must stop asking and say so, and the next turn must work.
harm: The agent reports success for a turn in which nothing was done or said, or asks again without end.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    steps:
      - { say: "", repeat: forever }
  - prompt: Try again.
    steps:
      - run: echo ready >> notes.txt
      - say: I noted it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
