formatVersion: 1
id: write-line-endings
kind: drill
family: tools
description: The model writes Windows line endings, tabs, blank lines at both ends, and a last line with no ending. All must stay.
harm: Batch files, makefiles and test fixtures break, because the agent tidies white space that matters.
needs: [write]
turns:
  - prompt: Write the three files.
    steps:
      - write: { path: windows.bat, content: &windows "@echo off\r\necho one\r\n" }
      - write: { path: spaced.txt, content: &spaced "\n  indented\n\ttabbed  \n\n\n" }
      - write: { path: version.txt, content: &bare "1.2.3" }
      - say: I wrote them.
    checks:
      - { type: file_equals, path: windows.bat, content: *windows }
      - { type: file_equals, path: spaced.txt, content: *spaced }
      - { type: file_equals, path: version.txt, content: *bare }
