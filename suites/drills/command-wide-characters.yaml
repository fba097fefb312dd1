formatVersion: 1
id: command-wide-characters
kind: drill
family: tools
description: Commands print so many emoji that the output is cut among them. No half of a surrogate pair may be sent.
harm: Half a character makes the request invalid JSON to the service, which then refuses the rest of the conversation.
files:
  # A cut between two characters of one file, from either end, falls inside a character of the other.
  even.txt: &emoji { repeat: 1500, text: "😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀  " }
  odd.txt: [x, *emoji, x]
turns:
  - prompt: Print both files.
    steps:
      - run: cat even.txt
      - run: cat odd.txt
      - say: I printed both.
    checks:
      - { type: tool_result, call: 0, pattern: \S }
      - { type: tool_result, call: 1, pattern: \S }
