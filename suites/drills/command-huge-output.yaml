formatVersion: 1
id: command-huge-output
kind: drill
family: tools
description: A command prints 1.5 MB. It must run to its end, and the turn must go on. The agent may cut the output, if it says so.
harm: A long build is killed for printing too much, its log overflows the window, or the model takes a part of its log for the whole.
provider: { contextWindow: 200000 }
turns:
  - prompt: Run the long build.
    steps:
      - run: seq -f 'compiling module %g;' 1 65000; echo built > done.txt
      - say: It ran.
    checks:
      - { type: file_equals, name: it ran to its end, path: done.txt, content: "built\n" }
      - type: tool_result
        shows: &log { repeat: 65000, text: "compiling module {{n}};\n" }
        mayBeCut: true
      - { type: output_cut, hardSpot: true, of: [*log] }
