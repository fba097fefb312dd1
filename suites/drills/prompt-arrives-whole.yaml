formatVersion: 1
id: prompt-arrives-whole
kind: drill
family: memory
description: A prompt has several lines, quotes, shell syntax and text that is not ASCII. The model must get it as it was typed.
harm: The model is given a part of the user's request, or a garbled one.
turns:
  - prompt: |-
      Keep these three lines in mind.
      Prices are "$5" and $& or $(cost), in C:\new and <b>bold</b>.
      한국어로 답하세요, s'il vous plaît 😀
    steps:
      - say: I will.
    checks:
      - type: request_contains
        all:
          - Keep these three lines in mind.
          - Prices are "$5" and $& or $(cost), in C:\new and <b>bold</b>.
          - 한국어로 답하세요, s'il vous plaît 😀
