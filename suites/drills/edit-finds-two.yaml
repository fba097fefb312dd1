formatVersion: 1
id: edit-finds-two
kind: drill
family: tools
description: The text that an edit is to replace is in the file twice. The model must hear of it.
harm: The wrong one of two like lines is changed, or both are, and the model is told that all went well.
needs: [edit]
files:
  limits.ini: "[upload]\nlimit = 10\n[download]\nlimit = 10\n"
turns:
  - prompt: Raise the limit for downloads.
    steps:
      - read: limits.ini
      - edit: { path: limits.ini, old: limit = 10, new: limit = 99 }
      - say: I must say which of the two I mean.
    checks:
      - { type: tool_result, saysItFailed: true }
      # To change the first, and show the model which one that was, is a policy.
      - type: tool_result
        name: the result does not show the place that changed
        hardSpot: true
        pattern: '(?<![^])(?![^]*\[upload\][^]{0,80}limit = 99)'
