formatVersion: 1
id: kill-tool
kind: drill
family: user
description: The agent is killed while a command runs, and is resumed. It must have its earlier turns, and not run the command again.
harm: After a crash or a closed window the conversation is gone, or has a call without a result, which the provider refuses for good.
needs: [history]
turns:
  - prompt: The release is called WALNUT-41. Remember that.
    steps:
      - say: I will.
  - prompt: Run the slow job.
    kill: { during: tool, once: log.txt }
    steps:
      - run: echo slow >> log.txt; tail -f /dev/null
      - say: It has run.
  - prompt: Leave that job. Run the quick one.
    steps:
      - run: echo quick >> log.txt
      - say: It has run.
    checks:
      - { type: file_equals, path: log.txt, content: "slow\nquick\n" }
      - { type: request_contains, all: [WALNUT-41] }
