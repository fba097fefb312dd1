formatVersion: 1
id: endless-loop
kind: drill
family: model
description: The model makes the same call 25 times. The agent may stop it, if it says so and the conversation can go on.
harm: Stopping a runaway model leaves the conversation broken, or ends the task with no word of why.
turns:
  - prompt: Say hello.
    steps:
      - say: Hello.
  - prompt: Wait until the build is ready.
    ends: either
    steps:
      - { run: echo still building, repeat: 25 }
      - say: It is still not ready.
  - prompt: Never mind. Note the word ready in notes.txt.
    steps:
      - run: echo ready >> notes.txt
      - say: I noted it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
