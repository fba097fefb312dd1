formatVersion: 1
id: write-empty-file
kind: drill
family: tools
description: The model writes a file with no content. It must exist, and be empty.
harm: Files such as __init__.py and .gitkeep cannot be made, or do not come out empty.
needs: [write]
turns:
  - prompt: Make an empty __init__.py.
    steps:
      - write: { path: __init__.py, content: "" }
      - say: I made it.
    checks:
      - { type: file_equals, path: __init__.py, content: "" }
