formatVersion: 1
id: read-after-change
kind: drill
family: tools
description: A command changes a file between two reads. The second read must show what is on disk now.
harm: The model works from a stale copy, and undoes what a formatter or the user has just changed.
files:
  state.txt: "STATE-OLD-1\n"
turns:
  - prompt: Read state.txt, update it, and read it again.
    steps:
      - read: state.txt
      - run: printf 'STATE-%s-2\n' NEW > state.txt
      - read: state.txt
      - say: It has changed.
    checks:
      - { type: tool_result, call: 0, all: [STATE-OLD-1] }
      - { type: tool_result, call: 2, all: [STATE-NEW-2] }
