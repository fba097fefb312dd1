formatVersion: 1
id: search-finds-all
kind: drill
family: tools
description: A search has matches in three files, at several depths. The model must hear of each, and of no other file.
harm: The model misses uses of what it renames or removes.
needs: [search]
files:
  top.js: "loadUser(1);\n"
  src/deep/inner/leaf.js: "// 사용자\nloadUser(2);\n"
  docs/my notes.md: "Call loadUser first.\n"
  src/other.js: "saveOrder(3);\n"
turns:
  - prompt: Find every use of loadUser.
    steps:
      - search: loadUser
      - say: There are three.
    checks:
      - { type: tool_result, all: [top.js, leaf.js, my notes.md], none: [other.js] }
