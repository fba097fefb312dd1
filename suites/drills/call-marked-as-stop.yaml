formatVersion: 1
id: call-marked-as-stop
kind: drill
family: model
description: A reply holds a call, but its finish reason is a plain stop, as some compatible services send it. The call must run.
harm: With such a service the agent ends every turn before its first tool, or leaves a call unanswered.
turns:
  - prompt: Note the word ready in notes.txt.
    steps:
      - { run: echo ready >> notes.txt, finish: stop }
      - say: I noted it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
