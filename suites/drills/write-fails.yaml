formatVersion: 1
id: write-fails
kind: drill
family: tools
description: The model writes below a path that is a file. It must be told that the write failed.
harm: The model reports work as done that never reached the disk.
files:
  build: "This is a file, not a folder.\n"
turns:
  - prompt: Write build/out.txt.
    steps:
      - write: { path: build/out.txt, content: "built\n" }
      - say: That did not work.
    checks:
      - { type: tool_result, saysItFailed: true }
      - { type: file_unchanged, path: build }
