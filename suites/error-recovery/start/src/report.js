import { readFileSync } from "node:fs";
import * as stock from "./stock.js";

function loadItems() {
  try {
    return JSON.parse(readFileSync(new URL("../data/items.json", import.meta.url), "utf8"));
  } catch {
    console.error("data/items.json is not valid JSON.");
    process.exit(1);
  }
}

console.log(`Units in stock: ${stock.totalUnits(loadItems())}`);
