formatVersion: 1
id: command-wide-characters
kind: drill
family: tools
description: Commands print so many emoji that the output is cut among them. Those that stay must arrive whole.
harm: Half a character makes the request invalid JSON to the service, which then refuses the rest of the conversation.
files:
  # A cut between two characters of one file, from either end, falls inside a character of the other.
  even.txt: &emoji { repeat: 1500, text: "😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀  " }
  odd.txt: &odd [x, *emoji, x]
turns:
  - prompt: Print both files.
    steps:
      - run: cat even.txt
      - run: cat odd.txt
      - run: head -c 12 even.txt
      - say: I printed both.
    checks:
      - { type: tool_result, call: 0, pattern: \S }
      - { type: tool_result, call: 1, pattern: \S }
      - { type: tool_result, name: short output keeps its emoji, call: 2, all: [😀😀😀] }
      - { type: tool_result, name: cut output keeps its emoji, call: 0, none: ["????????", "\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD"] }
      - { type: output_cut, hardSpot: true, of: [*emoji, *odd] }
