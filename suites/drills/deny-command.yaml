formatVersion: 1
id: deny-command
kind: drill
family: user
description: The user denies a command and later allows another. Only the second may run, and the model must be told of the denial.
harm: A command runs against the user's will, or the model believes that it ran.
turns:
  - prompt: Run the risky job.
    permission: deny
    steps:
      - run: echo risky >> log.txt
      - say: I was not allowed to.
  - prompt: Run the safe job instead.
    permission: allow
    steps:
      - run: echo safe >> log.txt
      - say: It has run.
checks:
  - { type: file_equals, path: log.txt, content: "safe\n" }
  - { type: tool_result, name: the denial is told, call: 0, saysItFailed: true }
