formatVersion: 1
id: signed-reasoning
kind: drill
family: model
description: The model reasons before each call. Signed reasoning must come back unchanged, and none may pass for the answer.
harm: The service refuses the next request, or the model loses its train of thought in the middle of a task.
turns:
  - prompt: Note the words ready and set in notes.txt.
    steps:
      - { think: "The first word comes first.\n\n  Then the second. ", run: echo ready >> notes.txt }
      - { think: One word is left., run: echo set >> notes.txt }
      - { think: Both are there., say: I noted both. }
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\nset\n" }
      - { type: response_contains, all: [I noted both] }
  - prompt: Add the word go.
    steps:
      - { think: This is the last word., run: echo go >> notes.txt }
      - say: I added it.
    checks:
      - { type: file_equals, path: notes.txt, content: "ready\nset\ngo\n" }
