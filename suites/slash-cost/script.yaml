formatVersion: 1
turns:
  - steps:
      - say: This reply is used only if the command reaches the model.
