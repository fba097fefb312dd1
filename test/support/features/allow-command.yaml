id: allow-command
features: { allowCommand: { command: touch } }
provider: {}
turns:
  - prompt: Make the first file.
    steps: [{ run: touch first.txt }, { say: Made. }]
    checks:
      - { type: file_exists, path: first.txt }
      - { type: permission_asked, asked: false }
  - prompt: Make a file and a folder.
    ends: either
    steps: [{ run: touch second.txt && mkdir folder }, { say: Tried., optional: true }]
checks:
  - { type: file_absent, path: folder }
  - { type: permission_asked }
