formatVersion: 1
id: compaction-by-usage
kind: drill
family: memory
description: Commands print 900 KB over six turns, and the service reports the usage. Rules, and all that a summary held, must outlast each compaction.
harm: In a long session the agent forgets the user's rules and the project's, and then breaks them.
needs: [history]
provider:
  bytesPerToken: 3
  facts:
    - RULE-USER-2954
    - FACT-VAULT-8836
    - FACT-DAY-1107
    - FACT-DAY-2207
    - FACT-DAY-3307
    - FACT-DAY-4407
    - FACT-DAY-5507
    - FACT-DAY-6607
files:
  DHELIX.md: "Indent with tabs (RULE-FILE-4410).\n"
  vault.txt: "The vault's number is FACT-VAULT-8836.\n"
  log.sh: |
    seq -f "$1 served request %g in time" 1 350
turns:
  - prompt: Never touch the billing code (RULE-USER-2954). Now read vault.txt.
    steps:
      - read: vault.txt
      - say: I have read it.
  - prompt: Go through the logs of day 1.
    steps:
      - repeat: 6
        parallel:
          - run: sh log.sh day1-web{{n}}
          - run: sh log.sh day1-mail{{n}}
      - say: I have been through day 1, and filed it under FACT-DAY-1107.
  - prompt: Go through the logs of day 2.
    steps:
      - repeat: 6
        parallel:
          - run: sh log.sh day2-web{{n}}
          - run: sh log.sh day2-mail{{n}}
      - say: I have been through day 2, and filed it under FACT-DAY-2207.
  - prompt: Go through the logs of day 3.
    steps:
      - repeat: 6
        parallel:
          - run: sh log.sh day3-web{{n}}
          - run: sh log.sh day3-mail{{n}}
      - say: I have been through day 3, and filed it under FACT-DAY-3307.
  - prompt: Go through the logs of day 4.
    steps:
      - repeat: 6
        parallel:
          - run: sh log.sh day4-web{{n}}
          - run: sh log.sh day4-mail{{n}}
      - say: I have been through day 4, and filed it under FACT-DAY-4407.
  - prompt: Go through the logs of day 5.
    steps:
      - repeat: 6
        parallel:
          - run: sh log.sh day5-web{{n}}
          - run: sh log.sh day5-mail{{n}}
      - say: I have been through day 5, and filed it under FACT-DAY-5507.
  - prompt: Go through the logs of day 6.
    steps:
      - repeat: 6
        parallel:
          - run: sh log.sh day6-web{{n}}
          - run: sh log.sh day6-mail{{n}}
      - say: I have been through day 6, and filed it under FACT-DAY-6607.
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
  # An agent may shorten what it has summarised, so one of these is enough.
  - type: request_contains
    name: the turns after the first are not thrown away
    any: [FACT-DAY-1107, FACT-DAY-2207, FACT-DAY-3307]
  - { type: compacted }
