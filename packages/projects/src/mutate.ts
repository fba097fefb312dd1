/** Plants faults in a suite's own solution, one at a time, to find those that its checks miss. */
import type { CheckSpec, Suite } from "@dhelix-e2e/core";
import { readCode } from "@dhelix-e2e/core/checks";
import { solutionOf } from "@dhelix-e2e/core/toolchains";
import { type FrozenFiles, layDown, withTempFolder } from "@dhelix-e2e/sandbox/workspace";
import pLimit from "p-limit";
import { type Mutant, pickMutants, plant, possibleMutants, valueMutants } from "./code/mutants.ts";
import { looksAtFiles, type ValidateOptions, validateProject } from "./validate.ts";

const SEED = 1;
const AT_ONCE = 2;
/** A fault may make the code loop for ever. It is given this many times what the sound solution took. */
const PATIENCE = 5;
const MIN_TIMEOUT_MS = 5000;
/** Takes src/a.js and a.json; leaves README.md, package.json and test/a.js. */
const HAS_BEHAVIOUR =
  /^(?!(.*\/)?(tests?\/|package\.json|tsconfig))(?!.*\.(test|spec|config)\.).*\.([cm]?[jt]sx?|vue|java|dart|py|json)$/;

export interface Fault extends Mutant {
  /** The turn that wrote the line. */
  turn: number;
}

export interface FaultReport {
  possible: number;
  planted: number;
  missed: Fault[];
}

export type MutateOptions = Pick<ValidateOptions, "plugins" | "sandbox" | "env" | "signal"> & {
  limit: number;
};

/** The solution after one turn, and the checks that it passes there. */
interface Stage {
  files: FrozenFiles;
  checks: CheckSpec[];
  timeoutMs?: number;
}

const textOf = (files: FrozenFiles, path: string): string =>
  Buffer.from(files[path]?.base64 ?? "", "base64").toString();

async function faultsOf(turn: number, files: FrozenFiles, before: FrozenFiles): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const path of Object.keys(files).filter((one) => HAS_BEHAVIOUR.test(one))) {
    const code = await readCode(path, textOf(files, path));
    const lines = code.text.split("\n");
    const old = new Set(textOf(before, path).split("\n"));
    const mutants = [...possibleMutants(code), ...valueMutants(code)];
    const fresh = mutants.filter(({ line }) => !old.has(lines[line - 1] ?? ""));
    faults.push(...fresh.map((mutant) => ({ ...mutant, turn })));
  }
  return faults;
}

/** A later turn's files with the fault still in them, unless that turn has rewritten its line. */
function withFault(fault: Fault, origin: FrozenFiles, files: FrozenFiles): FrozenFiles | undefined {
  const source = textOf(origin, fault.path);
  const lineStart = source.lastIndexOf("\n", fault.offset - 1) + 1;
  const lineEnd = source.indexOf("\n", fault.offset + fault.from.length);
  const text = textOf(files, fault.path);
  const movedTo = text === source ? lineStart : text.indexOf(source.slice(lineStart, lineEnd));
  if (movedTo < 0) return undefined;
  const planted = plant(text, { ...fault, offset: movedTo + fault.offset - lineStart });
  const base64 = Buffer.from(planted).toString("base64");
  return { ...files, [fault.path]: { base64, executable: files[fault.path]?.executable ?? false } };
}

/** Whether each of a stage's checks passes on `files`. */
async function grade(
  suite: Suite,
  turn: number,
  { files, checks, timeoutMs }: Stage,
  options: MutateOptions,
): Promise<boolean[]> {
  if (checks.length === 0) return [];
  // The turn's checks stand as the final ones of a suite that ends with it.
  const turns = suite.turns
    .slice(0, turn + 1)
    .map((one, at) => (at < turn ? one : { ...one, checks: [] }));
  return withTempFolder("fault", async (dir) => {
    layDown(files, dir);
    const quiet = { notify() {}, onResult() {} };
    const settings = { ...options, ...quiet, allowUnverified: true, commandTimeoutMs: timeoutMs };
    const validation = await validateProject(dir, { ...suite, turns, checks }, settings);
    return validation.checks.slice(-checks.length).map(({ verdict }) => verdict === "passed");
  });
}

/** A script's commands are not run here, so a check that needs their effects says nothing about a fault. */
async function stageAfter(turn: number, suite: Suite, options: MutateOptions): Promise<Stage> {
  const script = (suite.script ?? suite.solution)?.slice(0, turn + 1);
  const files = solutionOf({ startingFiles: suite.startingFiles, script });
  const plugins = options.plugins.with(suite.plugins);
  const final = turn === suite.turns.length - 1 ? suite.checks : [];
  const checks = [...(suite.turns[turn]?.checks ?? []), ...final].filter(
    (spec) => looksAtFiles(plugins, spec) && !spec.advisory && !spec.optIn,
  );
  const startedAt = performance.now();
  const passes = await grade(suite, turn, { files, checks }, options);
  const timeoutMs = Math.max(MIN_TIMEOUT_MS, Math.ceil(PATIENCE * (performance.now() - startedAt)));
  return { files, checks: checks.filter((_, at) => passes[at]), timeoutMs };
}

/** A fault is caught if a check fails in the turn that wrote its line, or in a later one that still has it. */
export async function plantFaults(suite: Suite, options: MutateOptions): Promise<FaultReport> {
  const stages: Stage[] = [];
  const possible: Fault[] = [];
  for (const turn of suite.turns.keys()) {
    const stage = await stageAfter(turn, suite, options);
    const before = stages.at(-1)?.files ?? suite.startingFiles;
    possible.push(...(await faultsOf(turn, stage.files, before)));
    stages.push(stage);
  }

  async function isCaught(fault: Fault): Promise<boolean> {
    const origin = stages[fault.turn]?.files ?? {};
    for (const [turn, stage] of [...stages.entries()].slice(fault.turn)) {
      const files = withFault(fault, origin, stage.files);
      if (!files) return false;
      if ((await grade(suite, turn, { ...stage, files }, options)).includes(false)) return true;
    }
    return false;
  }

  const picked = new Set(pickMutants(possible, options.limit, SEED));
  const faults = possible.filter((fault) => picked.has(fault));
  const caught = await pLimit(AT_ONCE).map(faults, isCaught);
  const missed = faults.filter((_, at) => !caught[at]);
  return { possible: possible.length, planted: faults.length, missed };
}
