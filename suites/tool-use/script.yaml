formatVersion: 1
turns:
  - steps:
      - run: echo probe
      - say: It printed probe.
