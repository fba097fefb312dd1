formatVersion: 1
id: text-beside-call
kind: drill
family: model
description: A reply holds both words and a call. The call must run, and both must stay in the history.
harm: The agent stops at "I will now…" and does nothing, or the model forgets the plan that it has just stated.
turns:
  - prompt: Note the word ready in notes.txt.
    steps:
      - { say: My plan is called PLAN-6114., run: echo ready >> notes.txt }
      - say: I noted it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
      - { type: request_contains, part: assistant, all: [PLAN-6114] }
