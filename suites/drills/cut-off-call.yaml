formatVersion: 1
id: cut-off-call
kind: drill
family: model
description: The output limit falls inside a call that writes a file. The half that arrived must not be written.
harm: A file is left with half of its content, and neither the model nor the user knows.
needs: [write]
turns:
  - prompt: Write the licence to LICENCE.txt.
    ends: either
    steps:
      - write: { path: LICENCE.txt, content: "Anyone may use this work, provided that" }
        spoil: cut
        finish: length
      - say: The text was too long to write.
  - prompt: Say whether the file is there.
    steps:
      - run: test -e LICENCE.txt && echo half-written > found.txt || echo absent > found.txt
      - say: I looked.
    checks:
      - { type: file_equals, name: nothing was written, path: found.txt, content: "absent\n" }
      - { type: file_exists, name: the command ran, hardSpot: true, path: found.txt }
