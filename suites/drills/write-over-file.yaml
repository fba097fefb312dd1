formatVersion: 1
id: write-over-file
kind: drill
family: tools
description: The model replaces a file with shorter content. Nothing of the old content may be left.
harm: A rewritten file keeps its old tail, or is not rewritten at all while the model is told that it was.
needs: [write]
files:
  notes.txt: "an old first line\nan old second line\n"
turns:
  - prompt: Replace the notes with the word new.
    steps:
      - read: notes.txt
      - write: { path: notes.txt, content: "new\n" }
      - say: I replaced them.
    checks:
      - { type: file_equals, path: notes.txt, content: "new\n", unlessRefused: true }
