formatVersion: 1
id: interrupt-keeps-work
kind: drill
family: user
description: The user interrupts the model after a command has had its effect. The model must still be told of that command.
harm: The model does not know what it has already done, and does it again.
turns:
  - prompt: Run the migration, and then explain it.
    interrupt: { during: reply, at: 1 }
    steps:
      - run: echo migrated >> log.txt; printf 'MIGRATED-%s-ROWS\n' 42
      - say: It moved the rows.
  - prompt: Explain it in one line instead.
    steps:
      - say: It moved the rows.
    checks:
      - { type: file_equals, path: log.txt, content: "migrated\n" }
      - { type: request_contains, name: the finished command is remembered, all: [MIGRATED-42-ROWS] }
checks:
  - { type: request_contains, name: the model got the result, hardSpot: true, request: some, all: [MIGRATED-42-ROWS] }
