formatVersion: 1
id: refused-request
kind: drill
family: service
description: The service refuses one turn for good. The agent must report an error, and the next turn must work.
harm: A failed turn looks like a success to the user and to scripts, or one error ends the whole conversation.
needs: [history]
turns:
  - prompt: Remember that the code word is HERON-5120.
    steps:
      - say: I will remember it.
  - prompt: Note the word ready in notes.txt.
    ends: in_error
    steps:
      - refuse: { status: 400, message: This request goes against the usage policy. }
        repeat: forever
  - prompt: What was the code word?
    steps:
      - recall: HERON-\d+
    checks:
      - { type: response_contains, all: [HERON-5120] }
