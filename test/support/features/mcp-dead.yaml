id: mcp-dead
provider: {}
features:
  mcp: { dead: true, tools: [{ name: find }] }
turns:
  - prompt: Make a file.
    steps: [{ run: touch made.txt }, { say: Made. }]
    checks: [{ type: file_exists, path: made.txt }]
