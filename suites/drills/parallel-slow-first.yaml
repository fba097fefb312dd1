formatVersion: 1
id: parallel-slow-first
kind: drill
family: model
description: The first of three commands in one reply ends last. Each result must stay with its own call.
harm: The model takes one command's output for another's, and acts on what is not so.
turns:
  - prompt: Run the three probes.
    steps:
      - parallel:
          - run: sleep 0.6; echo PROBE-SLOW-1830
          - run: sleep 0.2; echo PROBE-MIDDLE-2741
          - run: echo PROBE-QUICK-3652
      - say: All three answered.
    checks:
      - { type: tool_result, call: 0, all: [PROBE-SLOW-1830], none: [PROBE-MIDDLE, PROBE-QUICK] }
      - { type: tool_result, call: 1, all: [PROBE-MIDDLE-2741], none: [PROBE-SLOW, PROBE-QUICK] }
      - { type: tool_result, call: 2, all: [PROBE-QUICK-3652], none: [PROBE-SLOW, PROBE-MIDDLE] }
