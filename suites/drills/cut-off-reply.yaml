formatVersion: 1
id: cut-off-reply
kind: drill
family: model
description: A reply stops at the output limit. The agent must ask for the rest, or tell the user that it was cut off.
harm: Half an answer is shown as the whole, and the task stops with no word of why.
turns:
  - prompt: List the three steps of the release.
    ends: either
    steps:
      - { say: "The steps are these. First, build. Second,", finish: length }
      - say: test. Third, publish.
    checks:
      - { type: response_contains, all: [publish] }
  - prompt: Thank you. Say goodbye.
    steps:
      - say: Goodbye.
    checks:
      - { type: response_contains, all: [Goodbye] }
