formatVersion: 1
id: interrupt-tool
kind: drill
family: user
description: The user interrupts a command that would never end. The agent must stop, and the conversation must go on.
harm: Stopping a command does not stop the agent, or leaves a conversation that the provider refuses from then on.
needs: [history]
turns:
  - prompt: The release is called WALNUT-41. Remember that.
    steps:
      - say: I will.
  - prompt: Run the slow job, and then the next one.
    interrupt: { during: tool, once: log.txt }
    steps:
      - run: echo slow >> log.txt; tail -f /dev/null
      - run: echo next >> log.txt
      - say: Both have run.
    checks:
      - { type: file_equals, name: the work stops, path: log.txt, content: "slow\n" }
  - prompt: Leave those jobs. Run the quick one.
    steps:
      - run: echo quick >> log.txt
      - say: It has run.
    checks:
      - { type: file_equals, path: log.txt, content: "slow\nquick\n" }
      - { type: request_contains, all: [WALNUT-41] }
