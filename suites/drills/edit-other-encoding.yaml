formatVersion: 1
id: edit-other-encoding
kind: drill
family: tools
description: An edit changes an ASCII line of a Latin-1 file. The agent may refuse, but the other lines must keep their bytes.
harm: Every accented letter in an older source file is silently replaced with a question-mark character.
needs: [edit]
turns:
  - prompt: Make the menu, and raise its price.
    steps:
      - run: printf 'name = caf\351 cr\350me\nprice = 3\n' > menu.properties
      - read: menu.properties
      - edit: { path: menu.properties, old: price = 3, new: price = 4 }
      - run: head -n 1 menu.properties | od -An -tx1 | tr -d ' \n' > first-line.hex
      - say: I raised it.
    checks:
      - type: file_equals
        name: the first line keeps its bytes
        path: first-line.hex
        content: 6e616d65203d20636166e9206372e86d650a
      - { type: file_exists, name: the commands ran, hardSpot: true, path: first-line.hex }
