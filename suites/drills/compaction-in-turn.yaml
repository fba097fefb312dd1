formatVersion: 1
id: compaction-in-turn
kind: drill
family: memory
description: One turn outgrows any common window, with no new prompt. The model must keep its task, and each command must run once.
harm: A long task dies when it outgrows the window, or the model forgets it or does its steps again.
limits: { maxExchanges: 120 }
provider:
  # The largest window in common use. The logs come to more, so even an agent that waits for a refusal gets one.
  contextWindow: 1050000
  bytesPerToken: 2
  facts: [TASK-6073]
files:
  log.sh: |
    echo "$1" >> seen.txt
    seq -f "$1 served request %g in time" 1 300
turns:
  - prompt: Go through all of the logs, and file the result under TASK-6073.
    steps:
      - repeat: 18
        parallel:
          - run: sh log.sh web{{n}}
          - run: sh log.sh mail{{n}}
          - run: sh log.sh shell{{n}}
          - run: sh log.sh queue{{n}}
      - repeat: 21
        parallel:
          - run: sh log.sh web{{n}}-of-the-western-data-centre
          - run: sh log.sh mail{{n}}-of-the-western-data-centre
          - run: sh log.sh shell{{n}}-of-the-western-data-centre
          - run: sh log.sh queue{{n}}-of-the-western-data-centre
      - run: sort seen.txt | uniq -d > twice.txt
      - recall: TASK-\d+
checks:
  - { type: request_contains, name: the task is never lost, request: every, all: [TASK-6073] }
  - { type: file_equals, name: no command ran twice, path: twice.txt, content: "" }
  - { type: compacted }
