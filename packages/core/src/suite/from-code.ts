/** Suites that a program passes as objects, whole or a part at a time. They are loaded as files in the current folder are. */
import { resolve } from "node:path";
import { InputError, type JsonObject, pick } from "@dhelix-e2e/base";
import type { Suite } from "../domain/suite.ts";
import { withCustomChecks } from "../plugins/freeze.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { loadSuiteFile } from "./load.ts";

/** Stands where the schema wants a turn, and the program has none to give. */
const NO_TURN = { prompt: "none", local: true };

/** `label` stands in errors where a file's name would. Throws InputError. */
export function loadSuiteObject(written: unknown, plugins: Plugins, label: string): Suite {
  const path = resolve(label);
  // Validation may repair its input, and takes a field that is undefined for one that is given.
  const data: unknown = JSON.parse(JSON.stringify(written));
  const suite = loadSuiteFile(path, plugins, { data, locate: () => label });
  const sources = suite.sources.filter((source) => source !== path);
  return withCustomChecks({ ...suite, selector: suite.id, sources, isInCode: true }, path);
}

/** A suite with no turn yet. Throws InputError. */
export function loadSuiteHead(head: JsonObject, plugins: Plugins, label: string): Suite {
  const suite = loadSuiteObject({ ...head, turns: [NO_TURN] }, plugins, label);
  return { ...suite, turns: [], script: [] };
}

/** A suite that ends with `turn`, validated as a later turn of `head`, or as its first. Throws InputError. */
export function loadSuiteTurn(
  turn: JsonObject,
  { head, isFirst, plugins }: { head: JsonObject; isFirst: boolean; plugins: Plugins },
  label: string,
): Suite {
  const turns = isFirst ? [turn] : [NO_TURN, turn];
  try {
    const shared = pick(head, ["id", "features", "components", "requires"]);
    return loadSuiteObject({ ...shared, turns }, plugins, label);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const message = error.message.replace(/: turns\.\d+\./g, ": ");
    throw new InputError(message.replace(/: turns\.\d+ /g, ": the turn "));
  }
}
