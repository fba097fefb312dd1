formatVersion: 1
id: steady-prefix-across-turns
kind: drill
family: cost
description: Between turns, time passes and files change. A turn's first request must still begin with the last one before it.
harm: Each new prompt pays again for the whole conversation.
needs: [history]
turns:
  - prompt: Make the first note.
    steps:
      - run: echo one > one.txt; sleep 1
      - say: I made the first.
  - prompt: Make the second note.
    steps:
      - write: { path: two.txt, content: "two\n" }
      - say: I made the second.
  - prompt: Say goodbye.
    steps:
      - say: Goodbye.
checks:
  - { type: no_findings, severity: warning, rules: [prefix-rewritten] }
