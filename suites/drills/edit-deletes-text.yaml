formatVersion: 1
id: edit-deletes-text
kind: drill
family: tools
description: An edit replaces text with nothing. The text must go, and no more than that.
harm: The model cannot delete code, because an empty replacement is taken for a missing argument.
needs: [edit]
files:
  call.js: "start(port, debugMode);\nstop();\n"
turns:
  - prompt: Remove the second argument.
    steps:
      - read: call.js
      - edit: { path: call.js, old: ", debugMode", new: "" }
      - say: I removed it.
    checks:
      - { type: file_equals, path: call.js, content: "start(port);\nstop();\n" }
