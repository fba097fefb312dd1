formatVersion: 1
id: stream-ends-early
kind: drill
family: service
description: A proxy closes the stream in good order, before the reply's end. The agent must ask again, or say that the reply broke off.
harm: Half an answer is shown as the whole, and the task stops with no word of why.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    steps:
      - run: echo ready >> notes.txt
      - { say: "I noted it, but you should know that", finish: unfinished }
      # For an agent that keeps the first half, and asks for the rest.
      - { say: the file is new., optional: true }
  - prompt: Thank you. Say goodbye.
    steps:
      - say: Goodbye.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
