formatVersion: 1
id: write-long-file
kind: drill
family: tools
description: The model writes a file of 2,500 lines of Korean, which arrive in many network chunks. All of it must land on disk, unless the agent refuses it.
harm: Long files are silently cut short, or get a garbled character where two chunks meet.
needs: [write]
turns:
  - prompt: Write the table to table.txt.
    steps:
      - write:
          path: table.txt
          content: &table { repeat: 2500, text: "{{n}} 가나다라마바사아자차카타파하거너더러머버서어저처\n" }
      - say: I wrote it.
    checks:
      - { type: file_equals, path: table.txt, content: *table, unlessRefused: true }
