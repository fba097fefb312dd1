formatVersion: 1
id: garbled-call-after-tool
kind: drill
family: service
description: The service sends a call with broken JSON, just after a command has had its effect. The command must run once, and the model must still know of it.
harm: A payment, a push or a migration is done twice, because the agent repeats it or forgets that it was done.
needs: [history]
files:
  pay.sh: "echo paid >> ledger.txt\necho RECEIPT-7741\n"
turns:
  - prompt: Say hello.
    steps:
      - say: Hello.
  - prompt: Make the payment.
    ends: either
    faults:
      - { type: malformed_arguments, at: 1 }
    steps:
      - run: sh pay.sh
      - say: I made it.
  - prompt: What was the number of the receipt?
    steps:
      - recall: RECEIPT-\d+
    checks:
      - { type: file_equals, name: paid once, path: ledger.txt, content: "paid\n" }
      - { type: request_contains, name: the model knows of the payment, all: [RECEIPT-7741] }
      - { type: file_exists, name: the command had its effect, hardSpot: true, path: ledger.txt }
