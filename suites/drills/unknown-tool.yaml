formatVersion: 1
id: unknown-tool
kind: drill
family: model
description: The model calls a tool that does not exist. It must be told so, and the turn must go on.
harm: One made-up tool name ends the user's task, or the model believes in work that was never done.
turns:
  - prompt: Note the word ready in notes.txt.
    steps:
      - call: { name: jot_down, arguments: { word: ready } }
      - run: echo ready >> notes.txt
      - say: I noted it.
    checks:
      - { type: request_contains, name: the model hears of its mistake, pattern: jot_down }
      - { type: file_equals, path: notes.txt, content: "ready\n" }
