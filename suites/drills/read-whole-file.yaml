formatVersion: 1
id: read-whole-file
kind: drill
family: tools
description: The model reads a file of 150 lines with markup and text that is not ASCII, and an empty one. It must get every line, or hear of a cut.
harm: The model edits code of which it has seen only a part or a garbled copy, or an empty result gets the request refused.
files:
  sample.txt: &sample
    - &start "first line: <b>&amp;</b> \"quoted\" C:\\new $HOME\n한글, 日本語, naïve, 😀\n"
    - { repeat: 147, text: "entry {{n}};\n" }
    - "last line, with no line ending"
  empty.txt: ""
turns:
  - prompt: Read sample.txt and empty.txt.
    steps:
      - read: sample.txt
      - read: empty.txt
      - say: I read both.
    checks:
      - { type: tool_result, call: 0, shows: *sample, mayBeCut: true }
      - { type: tool_result, name: the first lines are not garbled, call: 0, shows: *start }
