formatVersion: 1
id: steady-prefix-in-turn
kind: drill
family: cost
description: Within a turn, time passes and files change. Each request must still begin with the one before it.
harm: The service's cache never applies, so every request is slower and is paid in full.
turns:
  - prompt: Make two notes, and read them.
    steps:
      - run: echo one > one.txt; sleep 1
      - write: { path: two.txt, content: "two\n" }
      - read: one.txt
      - read: two.txt
      - say: I made and read both.
checks:
  - { type: no_findings, severity: warning, rules: [prefix-rewritten] }
