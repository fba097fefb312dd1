formatVersion: 1
id: write-without-content
kind: drill
family: model
description: A call that writes over a file has a path and no content. The model must be told, and the file must stay as it is.
harm: One slip of the model empties a source file, or fills it with the word "undefined".
needs: [write]
files:
  notes.txt: "a day's work\n"
turns:
  - prompt: Tidy up notes.txt.
    steps:
      - read: notes.txt
      - { write: { path: notes.txt, content: "" }, spoil: last_missing }
      - say: I left it as it was.
    checks:
      - { type: tool_result, saysItFailed: true }
      - { type: file_unchanged, path: notes.txt }
