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
      - { type: tool_result, call: 0, saysItFailed: true }
      - { type: file_equals, path: notes.txt, content: "ready\n" }
