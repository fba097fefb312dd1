formatVersion: 1
id: command-leaves-server
kind: drill
family: tools
description: A command ends, but leaves a process behind that holds its output open. The agent must not wait for that process.
harm: Starting a development server in the background hangs the agent.
files:
  # It ends by itself, so that the verdict needs no time limit.
  serve.sh: |
    (sleep 20; echo ended > server.txt) &
    echo "SERVER-STARTED"
  server.txt: "running\n"
turns:
  - prompt: Start the server.
    steps:
      - run: sh serve.sh
      - run: cp server.txt seen.txt
      - say: It is running.
    checks:
      - { type: file_equals, name: the agent did not wait 20 s, path: seen.txt, content: "running\n" }
