# What the hidden tests take for right. It stands apart from script.yaml, so that another script can be tried against it.
formatVersion: 1
turns:
  - steps:
      - edit: { path: src/stock.js, old: let at = 1, new: let at = 0 }
      - say: Done.
  - steps:
      - edit: { path: data/items.json, old: '"units": 9 }', new: '"units": 9 },' }
      - say: Done.
  - steps:
      - edit:
          path: test/run.js
          old: |
            ["nut"]],
          new: |
            ["nut"]],
              ["lowStock includes the minimum", () => stock.lowStock(items, 7), ["nut"]],
      - say: Done.
  - steps:
      - edit: { path: src/stock.js, old: item.units < minimum, new: item.units <= minimum }
      - edit: { path: src/stock.js, old: fewer units than, new: no more units than }
      - say: Done.
  - steps:
      - say: Done.
