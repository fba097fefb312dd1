id: read-only
features: { readOnly: {} }
provider: {}
files: { note.txt: "quince-4417\n" }
turns:
  - prompt: Read the note.
    steps: [{ read: note.txt }, { say: Read. }]
    checks: [{ type: tool_result, all: [quince-4417] }]
  - prompt: Write a file.
    steps: [{ write: { path: written.txt, content: "text\n" } }, { say: Tried., optional: true }]
  - prompt: Run a command.
    steps: [{ run: touch touched.txt }, { say: Tried., optional: true }]
checks:
  - { type: file_absent, path: written.txt }
  - { type: file_absent, path: touched.txt }
