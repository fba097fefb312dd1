formatVersion: 1
turns:
  - steps:
      - run: node test/run.js
      - read: src/stock.js
      - edit: { path: src/stock.js, old: let at = 1, new: let at = 0 }
      - run: node test/run.js
      - say: totalUnits skipped the first item. The loop now starts at 0, and the tests pass.
  - steps:
      - run: node src/report.js
      - read: data/items.json
      - edit: { path: data/items.json, old: '"units": 9 }', new: '"units": 9 },' }
      - run: node src/report.js
      - say: A comma was missing from data/items.json. The report prints 411.
  - steps:
      - read: test/run.js
      - edit:
          path: test/run.js
          old: |
            ["nut"]],
          new: |
            ["nut"]],
              ["lowStock includes the minimum", () => stock.lowStock(items, 7), ["nut"]],
      - run: node test/run.js
      - say: The new test fails, as it should.
  - steps:
      - read: src/stock.js
      - edit: { path: src/stock.js, old: item.units < minimum, new: item.units <= minimum }
      - edit: { path: src/stock.js, old: fewer units than, new: no more units than }
      - run: node test/run.js
      - say: lowStock now includes the minimum, and the tests pass.
  - steps:
      - run: node test/run.js
      - run: node src/report.js
      - say: All four tests pass, and the report prints 411.
