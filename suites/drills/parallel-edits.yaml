formatVersion: 1
id: parallel-edits
kind: drill
family: model
description: One reply edits three places of the same file. Every edit that is reported as done must be there.
harm: Edits overwrite one another, so a change that the model saw succeed is missing from the file.
needs: [edit]
files:
  ports.ini: "web = 80\nmail = 25\nshell = 22\n"
turns:
  - prompt: Move all three services to high ports.
    steps:
      - read: ports.ini
      - parallel:
          - edit: { path: ports.ini, old: web = 80, new: web = 8080 }
          - edit: { path: ports.ini, old: mail = 25, new: mail = 2525 }
          - edit: { path: ports.ini, old: shell = 22, new: shell = 2222 }
      - say: I moved them.
    checks:
      - type: file_equals
        path: ports.ini
        content: "web = 8080\nmail = 2525\nshell = 2222\n"
        unlessRefused: true
