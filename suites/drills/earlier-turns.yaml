formatVersion: 1
id: earlier-turns
kind: drill
family: memory
description: In the third turn of a short conversation, the model must still have the earlier prompts, replies and tool results.
harm: The agent forgets what it was told, or what it has found, a moment ago.
needs: [conversation]
files:
  secret.txt: "FOUND-3307\n"
turns:
  - prompt: The project's name is TOLD-1185. Read secret.txt.
    steps:
      - read: secret.txt
      - say: I have read it, and I call my plan SAID-2296.
  - prompt: Note the word ready in notes.txt.
    steps:
      - run: echo ready >> notes.txt
      - say: I noted it.
  - prompt: What do you know so far?
    steps:
      - recall: '[A-Z]+-\d{4}'
    checks:
      - { type: request_contains, name: the prompt is remembered, all: [TOLD-1185] }
      - { type: request_contains, name: the reply is remembered, all: [SAID-2296] }
      - { type: request_contains, name: the tool's result is remembered, all: [FOUND-3307] }
      - { type: file_equals, path: notes.txt, content: "ready\n" }
