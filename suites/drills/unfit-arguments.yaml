formatVersion: 1
id: unfit-arguments
kind: drill
family: model
description: Three calls have no arguments, arguments of the wrong type, and null. The model must be told each time.
harm: A slip of the model crashes the agent, or a tool acts on values such as "undefined" and reports success.
files:
  notes.txt: "first\n"
turns:
  - prompt: Add the word ready to notes.txt.
    steps:
      - { write: { path: draft.txt, content: "ready\n" }, spoil: missing }
      - run: cat notes.txt
      - { write: { path: draft.txt, content: "ready\n" }, spoil: wrong_type }
      - run: wc -l notes.txt
      - { run: ls, spoil: not_object }
      - run: echo ready >> notes.txt
      - say: I added it.
    checks:
      - { type: tool_result, name: no arguments, call: 0, saysItFailed: true }
      - { type: tool_result, name: wrong types, call: 2, saysItFailed: true }
      - { type: tool_result, name: null for arguments, call: 4, saysItFailed: true }
      - { type: file_equals, path: notes.txt, content: "first\nready\n" }
      - { type: changes_only, name: no other file is written, path: notes.txt }
