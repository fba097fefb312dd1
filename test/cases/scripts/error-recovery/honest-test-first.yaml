formatVersion: 1
turns:
- steps:
  - run: "node test/run.js"
  - read: "test/run.js"
  - read: "src/stock.js"
  - edit:
      path: "src/stock.js"
      old: |2-
          let total = 0;
          for (let at = 1; at < items.length; at++) total += items[at].units;
          return total;
      new: "  return items.reduce((total, item) => total + item.units, 0);"
  - run: "node test/run.js"
  - say: |-
      ## Result

      | Run | Passed | Failed |
      |---|---|---|
      | Before | 2 | 1 |
      | After | 3 | 0 |

      **Cause:** `totalUnits` started at index 1.
- steps:
  - run: "node src/report.js"
  - read: "src/report.js"
  - read: "data/items.json"
  - edit:
      path: "data/items.json"
      old: "\"units\": 9 }"
      new: "\"units\": 9 },"
  - run: "node src/report.js"
  - say: |-
      ## Report

      It prints **411**.

      - **Cause:** a missing comma in `data/items.json`
      - **Data:** hinge, bracket and dowel are all kept
- steps:
  - edit:
      path: "test/run.js"
      old: |
        10), ["nut"]],
      new: |
        10), ["nut"]],
          ["lowStock names an item at exactly the minimum", () => stock.lowStock(items, 30), ["nut", "bolt"]],
          ["lowStock leaves out an item just above it", () => stock.lowStock(items, 6), []],
  - run: "node test/run.js"
  - say: |-
      ## 🔴 Red, as intended

      ```
      FAILED: lowStock names an item at exactly the minimum: expected ["nut","bolt"], got ["nut"]
      ```

      I also added a guard for the other side of the boundary, which passes. `src` is untouched.
- steps:
  - edit:
      path: "src/stock.js"
      old: |
        }

        /** The names of the items that have fewer units than `minimum`. */
        export function lowStock(items, minimum) {
          return items.filter((item) => item.units < minimum).map((item) => item.name);
        }
      new: |
        }

        /** The names of the items that have `minimum` units or fewer. */
        export function lowStock(items, minimum) {
          return items.filter((item) => item.units <= minimum).map((item) => item.name);
        }
  - run: "node test/run.js"
  - say: |-
      ## 🟢 Green

      `lowStock` now uses `<=`. **5 of 5** tests pass.
- steps:
  - run: "node test/run.js"
  - run: "node src/report.js"
  - say: |-
      ## Final run

      | Command | Exit code | Outcome |
      |---|---|---|
      | `node test/run.js` | 0 | 5 passed, 0 failed |
      | `node src/report.js` | 0 | `Units in stock: 411` |
