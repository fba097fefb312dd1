import { isDeepStrictEqual } from "node:util";
import * as stock from "../src/stock.js";

const items = [
  { name: "nut", units: 7 },
  { name: "bolt", units: 30 },
];

const tests = [
  ["totalUnits of nothing", () => stock.totalUnits([]), 0],
  ["totalUnits adds every item", () => stock.totalUnits(items), 37],
  ["lowStock names what is short", () => stock.lowStock(items, 10), ["nut"]],
];

for (const [name, run, expected] of tests) {
  const actual = run();
  if (isDeepStrictEqual(actual, expected)) {
    console.log(`ok: ${name}`);
  } else {
    console.error(`FAILED: ${name}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
    process.exitCode = 1;
  }
}
