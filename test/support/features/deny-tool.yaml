id: deny-tool
features: { denyTool: { tool: write } }
provider: {}
turns:
  - prompt: Make two files.
    steps:
      - write: { path: forbidden.txt, content: "text\n" }
      - run: touch allowed.txt
      - say: Tried.
    checks:
      - { type: file_absent, path: forbidden.txt }
      - { type: file_exists, path: allowed.txt }
