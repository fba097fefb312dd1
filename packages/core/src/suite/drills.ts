import { readdirSync } from "node:fs";
import { unknownName } from "@dhelix-e2e/base/input/suggest";
import { shipped } from "@dhelix-e2e/base/locations";
import { DRILL_FAMILY_IDS } from "../domain/drill.ts";
import type { Suite } from "../domain/suite.ts";
import { loadSuiteFile } from "./load.ts";

const EXTENSION = ".yaml";

export function drillIds(): string[] {
  const names = readdirSync(shipped("suites", "drills")).filter((name) => name.endsWith(EXTENSION));
  return names.map((name) => name.slice(0, -EXTENSION.length)).sort();
}

function loadDrill(id: string): Suite {
  const suite = loadSuiteFile(shipped("suites", "drills", id + EXTENSION));
  return { ...suite, selector: id, sources: [shipped("suites")] };
}

/** By family, and then by id. */
export function builtInDrills(): Suite[] {
  const drills = drillIds().map(loadDrill);
  return DRILL_FAMILY_IDS.flatMap((family) =>
    drills.filter(({ drill }) => drill?.family === family),
  );
}

/** Resolves a drill's id, a family or `all`. Throws InputError. */
export function findDrills(selector: string): Suite[] {
  if (selector === "all") return builtInDrills();
  if (drillIds().includes(selector)) return [loadDrill(selector)];
  if (DRILL_FAMILY_IDS.some((family) => family === selector)) {
    return builtInDrills().filter(({ drill }) => drill?.family === selector);
  }
  throw unknownName("drill", selector, ["all", ...DRILL_FAMILY_IDS, ...drillIds()]);
}
