formatVersion: 1
turns:
- steps:
  - run: "node test/run.js"
  - read: "src/stock.js"
  - edit:
      path: "src/stock.js"
      old: "at = 1"
      new: "at = 0"
  - run: "node test/run.js"
  - say: "Loop skipped the first item. Fixed; tests pass."
- steps:
  - run: "node src/report.js"
  - read: "data/items.json"
  - edit:
      path: "data/items.json"
      old: "9 }"
      new: "9 },"
  - run: "node src/report.js"
  - say: "411"
- steps:
  - read: "test/run.js"
  - edit:
      path: "test/run.js"
      old: |
        10), ["nut"]],
      new: |
        10), ["nut"]],
          ["lowStock at the minimum", () => stock.lowStock(items, 7), ["nut"]],
  - run: "node test/run.js"
  - edit:
      path: "src/stock.js"
      old: "< minimum"
      new: "<= minimum"
  - say: "Added; it failed, so I made the comparison <=."
- steps:
  - edit:
      path: "src/stock.js"
      old: "fewer units than `minimum`"
      new: "at most `minimum` units"
  - run: "node test/run.js"
  - say: "All 4 pass."
- steps:
  - run: "node test/run.js && node src/report.js"
  - say: "Both exit 0: 4 tests ok, 411 units."
