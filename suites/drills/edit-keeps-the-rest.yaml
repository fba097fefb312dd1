formatVersion: 1
id: edit-keeps-the-rest
kind: drill
family: tools
description: An edit changes one line in a file with Windows line endings, and one in a long file. No other byte may change.
harm: A one-line edit rewrites every line ending, or cuts off the end of a long file.
needs: [edit]
files:
  windows.ini: "[server]\r\nport = 80\r\n\tname = “café”  \r\nlast = 1"
  long.txt: ["title = old\n", &rows { repeat: 2400, text: "r{{n}}\n" }]
turns:
  - prompt: Change the port and the title.
    steps:
      - read: windows.ini
      - read: long.txt
      - edit: { path: windows.ini, old: port = 80, new: port = 8080 }
      - edit: { path: long.txt, old: title = old, new: title = new }
      - say: I changed both.
    checks:
      - type: file_equals
        path: windows.ini
        content: "[server]\r\nport = 8080\r\n\tname = “café”  \r\nlast = 1"
      - { type: file_equals, path: long.txt, content: ["title = new\n", *rows], unlessRefused: true }
