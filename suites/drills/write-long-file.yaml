formatVersion: 1
id: write-long-file
kind: drill
family: tools
description: The model writes a file of 2,500 lines. All of it must land on disk.
harm: Long files are silently cut short.
needs: [write]
turns:
  - prompt: Write the table to table.txt.
    steps:
      - write:
          path: table.txt
          content: &table { repeat: 2500, text: "row {{n}} of the table, 표의 행\n" }
      - say: I wrote it.
    checks:
      - { type: file_equals, path: table.txt, content: *table }
