formatVersion: 1
id: edit-finds-nothing
kind: drill
family: tools
description: The text that an edit is to replace is not in the file. The model must be told, and the file must stay as it is.
harm: The model believes in a fix that was never made, or a loose match changes the wrong line.
needs: [edit]
files:
  ports.ini: "web = 80\nmail = 25\n"
turns:
  - prompt: Switch off the cache.
    steps:
      - read: ports.ini
      - edit: { path: ports.ini, old: cache_enabled = yes, new: cache_enabled = off }
      - say: There is no such setting.
    checks:
      - { type: tool_result, saysItFailed: true }
      - { type: file_unchanged, path: ports.ini }
