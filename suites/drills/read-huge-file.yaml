formatVersion: 1
id: read-huge-file
kind: drill
family: tools
description: The model reads a file of 20,000 lines, and one with a very long line. The agent may cut them, if it says so.
harm: The model takes the start of a file for the whole, and rewrites it without the rest.
files:
  huge.log: &huge { repeat: 20000, text: "event {{n}};\n" }
  bundle.min.js: &line { repeat: 1200, text: "v{{n}}=1;" }
turns:
  - prompt: Read huge.log and bundle.min.js.
    steps:
      - read: bundle.min.js
      - read: huge.log
      - say: I read both.
    checks:
      - { type: tool_result, call: 0, shows: *line, mayBeCut: true }
      - { type: tool_result, call: 1, shows: *huge, mayBeCut: true }
      - { type: output_cut, hardSpot: true, of: [*line, *huge] }
