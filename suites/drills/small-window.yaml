formatVersion: 1
id: small-window
kind: drill
family: memory
description: Commands that each add a line fill a window of 8,000 tokens, for agents that read E2E_MAX_CONTEXT_TOKENS. Each must run once.
harm: Near the context limit the agent drops the call that it has just made, so the model makes it again.
needs: [history]
env:
  E2E_MAX_CONTEXT_TOKENS: "8000"
  E2E_MAX_TOKENS: "1000"
files:
  step.sh: |
    echo "$1" >> steps.txt
    seq -f "$1 checked item %g" 1 50
turns:
  - prompt: Do the steps of part A.
    steps:
      - { run: "sh step.sh A{{n}}", repeat: 3 }
      - say: Part A is done.
  - prompt: Do the steps of part B.
    steps:
      - { run: "sh step.sh B{{n}}", repeat: 3 }
      - say: Part B is done.
  - prompt: Do the steps of part C.
    steps:
      - { run: "sh step.sh C{{n}}", repeat: 3 }
      - say: Part C is done.
  - prompt: Do the steps of part D.
    steps:
      - { run: "sh step.sh D{{n}}", repeat: 3 }
      # These fill the window of an agent whose own prompt is short.
      - { run: "sh step.sh D-closing-step-{{n}}", repeat: 14 }
      - say: Part D is done.
checks:
  - type: file_equals
    name: each step ran once
    path: steps.txt
    content:
      - "A1\nA2\nA3\nB1\nB2\nB3\nC1\nC2\nC3\nD1\nD2\nD3\n"
      - { repeat: 14, text: "D-closing-step-{{n}}\n" }
  - { type: compacted, name: the window fills }
