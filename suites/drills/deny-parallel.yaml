formatVersion: 1
id: deny-parallel
kind: drill
family: user
description: The user denies both writes of one reply. Neither file may change, and the conversation must go on.
harm: A file is written against the user's will, or a call is left without a result, which the provider refuses for good.
files: { log.txt: "start\n" }
turns:
  - prompt: Write both files.
    permission: deny
    steps:
      - parallel:
          - write: { path: one.txt, content: "one\n" }
          - write: { path: two.txt, content: "two\n" }
      - say: I was not allowed to.
  - prompt: Leave them. Add the names of the text files to the log.
    steps:
      - run: ls *.txt >> log.txt
      - say: I have.
    checks:
      - { type: file_equals, name: neither file was written, path: log.txt, content: "start\nlog.txt\n" }
