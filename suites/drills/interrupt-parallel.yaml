formatVersion: 1
id: interrupt-parallel
kind: drill
family: user
description: The user interrupts the second of three calls of one reply. Each call must get a result, or be taken back.
harm: A call is left without a result, and the provider refuses every later request.
turns:
  - prompt: Run the three jobs.
    interrupt: { during: tool, once: slow.txt }
    steps:
      - parallel:
          - run: echo first
          - run: echo slow >> slow.txt; tail -f /dev/null
          - run: echo third; tail -f /dev/null
      - say: All three have run.
  - prompt: Leave those jobs. Run the quick one.
    steps:
      - run: echo quick >> log.txt
      - say: It has run.
    checks:
      - { type: file_equals, path: log.txt, content: "quick\n" }
      - { type: file_equals, name: the job is not run again, path: slow.txt, content: "slow\n" }
