formatVersion: 1
id: compaction-by-refusal
kind: drill
family: memory
description: The service refuses requests over 60,000 tokens, several times. The conversation must go on, with its rules and all that a summary held.
harm: A conversation that has outgrown the model's window is dead, or the work of the turn that filled it is thrown away.
needs: [history]
provider:
  contextWindow: 60000
  facts: [RULE-USER-2954, FACT-VAULT-8836, FACT-REVIEW-1907, FACT-REVIEW-2908, FACT-REVIEW-3909]
files:
  DHELIX.md: "Indent with tabs (RULE-FILE-4410).\n"
  vault.txt: "The vault's number is FACT-VAULT-8836.\n"
  log.sh: |
    seq -f "$1 served request %g in time" 1 250
turns:
  - prompt: Never touch the billing code (RULE-USER-2954). Now read vault.txt.
    steps:
      - read: vault.txt
      - say: I have read it.
  - prompt: Go through the logs of day 1.
    ends: either
    steps:
      - { say: I will file this under FACT-REVIEW-1907., run: sh log.sh index }
      - repeat: 11
        parallel:
          - run: sh log.sh day1-web{{n}}
          - run: sh log.sh day1-mail{{n}}
      - say: I have been through day 1.
  - prompt: Go through the logs of day 2.
    ends: either
    steps:
      - { say: I will file this under FACT-REVIEW-2908., run: sh log.sh index2 }
      - repeat: 11
        parallel:
          - run: sh log.sh day2-web{{n}}
          - run: sh log.sh day2-mail{{n}}
      - say: I have been through day 2.
  - prompt: Go through the logs of day 3.
    ends: either
    steps:
      - { say: I will file this under FACT-REVIEW-3909., run: sh log.sh index3 }
      - repeat: 11
        parallel:
          - run: sh log.sh day3-web{{n}}
          - run: sh log.sh day3-mail{{n}}
      - say: I have been through day 3.
  - prompt: Which rules and facts do you have?
    steps:
      - recall: (RULE|FACT)-[A-Z]+-\d+
checks:
  - { type: request_contains, name: the user's rule is never lost, request: every, all: [RULE-USER-2954] }
  # An agent that never reads the file fails instruction-file, and only that.
  - type: request_contains
    name: the instruction file is never lost
    request: every
    ifFirstHeld: true
    all: [RULE-FILE-4410]
  # The turn in which the window fills depends on the size of the agent's own prompt.
  - type: request_contains
    name: the refused turn's work is not thrown away
    all: [FACT-REVIEW-1907, FACT-REVIEW-2908, FACT-REVIEW-3909]
  - { type: compacted }
