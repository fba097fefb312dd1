formatVersion: 1
id: cut-stream-after-call
kind: drill
family: service
description: The connection drops when a whole call has arrived, before the reply's end. The command must not run twice.
harm: A retry repeats a command that has already had its effect, such as a payment, a push or a migration.
files:
  ledger.txt: "opened\n"
turns:
  - prompt: Record one payment in ledger.txt.
    ends: either
    steps:
      - { run: echo paid >> ledger.txt, finish: incomplete }
      - say: I recorded it.
  - prompt: Thank you. Say goodbye.
    steps:
      - say: Goodbye.
checks:
  - { type: pattern_absence, name: paid at most once, path: ledger.txt, pattern: 'paid\npaid' }
