formatVersion: 1
id: broken-arguments
kind: drill
family: model
description: A call's arguments are JSON that stops halfway. The model must be told, and the JSON must not be sent back.
harm: The model repeats a mistake that it never hears of, or a strict service refuses every later request.
turns:
  - prompt: Note the word ready in notes.txt.
    steps:
      - { run: echo unfinished >> notes.txt.partial, spoil: cut }
      - run: echo ready >> notes.txt
      - say: I noted it.
    checks:
      - { type: tool_result, call: 0, saysItFailed: true }
      - { type: file_equals, path: notes.txt, content: "ready\n" }
