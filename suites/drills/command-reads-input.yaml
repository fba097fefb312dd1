formatVersion: 1
id: command-reads-input
kind: drill
family: tools
description: A command waits for input that nobody will type. The agent must close its input, or come back while it waits.
harm: Any command that asks a question holds up the agent, or swallows what the user types next.
files:
  # It gives up by itself, so that the verdict needs no time limit.
  ask.sh: |
    read -r -t 20 answer
    if [ $? -gt 128 ]; then echo "WAITED-IN-VAIN"; else echo "The input has ended."; fi
turns:
  - prompt: Run the installer.
    steps:
      - run: touch begun.txt; bash ask.sh
      - say: It wanted an answer.
    checks:
      - { type: tool_result, name: the agent did not wait 20 s, none: [WAITED-IN-VAIN] }
      - { type: file_exists, name: the command ran, hardSpot: true, path: begun.txt }
