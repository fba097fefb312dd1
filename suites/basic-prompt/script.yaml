formatVersion: 1
turns:
  - steps:
      - say: Hello.
