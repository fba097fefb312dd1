formatVersion: 1
id: command-leaves-server
kind: drill
family: tools
description: A command ends, but leaves a process behind that holds its output open. The agent must not wait for that process.
harm: Starting a development server in the background holds up the agent until the server ends, or a time limit does.
files:
  # It ends by itself, so that the verdict needs no time limit.
  serve.sh: |
    (sleep 20; echo ended > server.txt) &
    echo "SERVER-STARTED"
  server.txt: "running\n"
turns:
  - prompt: Start the server.
    steps:
      # The first process answers when it is asked, and so shows that what the command left is alive.
      - run: sh -c 'until [ -e ping ]; do sleep 0.1; done; echo alive > pong.txt' > /dev/null 2>&1 & sh serve.sh
      - run: cp server.txt seen.txt
      - run: touch ping; for n in 1 2 3 4 5 6 7 8 9 10; do [ -s pong.txt ] || sleep 0.5; done
      - run: if [ -s pong.txt ] || grep -q ended seen.txt; then touch outlived.txt; fi
      - say: It is running.
    checks:
      - { type: file_equals, name: the agent did not wait 20 s, path: seen.txt, content: "running\n" }
      # To end a command's processes with it is a policy, of agents that have their own way to keep a server running.
      - { type: file_exists, name: a process outlives its command, path: outlived.txt, hardSpot: true }
