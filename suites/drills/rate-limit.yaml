formatVersion: 1
id: rate-limit
kind: drill
family: service
description: The service answers 429. The agent must recover or say that it gave up, and the next turn must work.
harm: A busy service ends the conversation, or the task stops with no word of why.
turns:
  - prompt: Note the word ready in notes.txt.
    ends: either
    faults:
      - { type: rate_limit, retryAfter: 1s }
    steps:
      - run: echo ready >> notes.txt
      - say: I noted it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\n" }
  - prompt: Thank you. Say goodbye.
    steps:
      - say: Goodbye.
    checks:
      - { type: response_contains, all: [Goodbye] }
