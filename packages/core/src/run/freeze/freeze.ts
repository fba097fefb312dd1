import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { InputError, type JsonObject, mapStrings, pick } from "@dhelix-e2e/base";
import { yamlOf } from "@dhelix-e2e/base/input";
import type { Script } from "@dhelix-e2e/fixtures";
import { type Places, placeMover, readCassette } from "@dhelix-e2e/fixtures/cassette";
import { FIXED_FOLDERS } from "@dhelix-e2e/sandbox";
import { type FrozenFiles, isWithin, viewAfter } from "@dhelix-e2e/sandbox/workspace";
import { freezeInline } from "../../domain/inline-file.ts";
import { INSTRUCTION_FILE } from "../../domain/instruction-file.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { Suite, Turn } from "../../domain/suite.ts";
import type { SessionSummary } from "../../domain/summary.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { EVIDENCE_CASSETTE } from "../../session/evidence/recorder.ts";
import { suiteFileSchema } from "../../suite/schema.ts";
import type { WrittenStep } from "../../suite/script-schema.ts";
import { type ArgumentNames, NeutralScript } from "./neutral-script.ts";
import { idOfFolder, requireNewFolder, writeSuiteFolder } from "./suite-folder.ts";
import { writtenStep } from "./written-step.ts";

/** Takes `cd src` and `cd ./app`; leaves `cd . && make`. */
const LEAVES_THE_TOP = /\b(cd|pushd) +(?!\.\/?(\s|[;&]|$))/;

/**
 * What a script writes in place of the workspace's path. `.` works with and without the sandbox, but means another
 * folder after a `cd`, which some agents' shells remember, and in the text of a file.
 */
export function workspacePathFor(steps: readonly WrittenStep[], places: Places): string {
  const toRelative = placeMover(places, { workspace: "." });
  const namesWorkspace = (text: string): boolean => toRelative(text, false) !== text;
  const actions = steps.flatMap((step) => step.parallel ?? step);
  const commands = actions.flatMap(({ run }) =>
    typeof run === "object" ? run.command : (run ?? []),
  );
  const texts = actions.flatMap(({ write, edit }) => [write?.content, edit?.old, edit?.new]);
  const changesFolder = commands.some((line) => LEAVES_THE_TOP.test(toRelative(line, false)));
  const isInFiles = texts.some((text) => typeof text === "string" && namesWorkspace(text));
  const mustBeAbsolute = isInFiles || (changesFolder && commands.some(namesWorkspace));
  return mustBeAbsolute ? FIXED_FOLDERS.workspace : ".";
}

/** Puts what `workspacePathFor` chooses in the place of the workspace's path. */
export function workspaceMover(
  steps: readonly WrittenStep[],
  places: Places,
  note: (message: string) => void,
): (text: string) => string {
  const workspace = workspacePathFor(steps, places);
  if (workspace !== ".") note(`The script names ${workspace}, so it runs only in the sandbox.`);
  const move = placeMover(places, { workspace });
  return (text) => move(text, false);
}

export interface FrozenSuite {
  /** The suite file that was written. */
  path: string;
  /** Where the script differs from the session. */
  notes: string[];
}

const CHECKS_FOLDER = "checks";
const hasEntries = (value: object | undefined): boolean => Object.keys(value ?? {}).length > 0;

function scriptOf(summary: SessionSummary, names: ArgumentNames, notes: Set<string>): JsonObject {
  const { dir = "", instructionFile = INSTRUCTION_FILE } = summary.start ?? {};
  const script = new NeutralScript({ names, note: (message) => notes.add(message) });
  const changes = [...summary.startingFiles];
  const turns = summary.turns.map((turn) => {
    changes.push(...turn.changes);
    return { steps: script.stepsOf(turn, viewAfter(changes, join(dir, "objects"))) };
  });
  const { places } = readCassette(join(dir, EVIDENCE_CASSETTE));
  const allSteps = turns.flatMap(({ steps }) => steps);
  const move = workspaceMover(allSteps, places, (message) => notes.add(message));
  const neutral = (text: string): string =>
    move(text).replaceAll(instructionFile, INSTRUCTION_FILE);
  return { formatVersion: 1, turns: mapStrings(turns, neutral) };
}

/** Only the writes and edits of a solution count, so only they are kept. */
function solutionFileOf(solution: Script): JsonObject {
  const turns = solution.map((steps) => {
    const changes = steps
      .flatMap(({ actions }) => actions)
      .filter(({ verb }) => verb === "write" || verb === "edit")
      .map(({ verb, ...fields }) => ({ [verb]: fields }));
    return { steps: [...changes, { say: "Done." }] };
  });
  return { formatVersion: 1, turns };
}

/** Custom checks by their new paths. They keep their places among each other, so that their imports still work. */
function customCheckFiles({ customChecks }: Suite): {
  files: Record<string, string>;
  moved(module: string): string;
} {
  const { folder = "", files = {} } = customChecks ?? {};
  let root = folder;
  while (!Object.keys(files).every((path) => isWithin(root, path))) root = dirname(root);
  const moved = (path: string): string =>
    `./${join(CHECKS_FOLDER, relative(root, resolve(folder, path)))}`;
  const entries = Object.entries(files).map(([path, text]) => [moved(path), text]);
  return { files: Object.fromEntries(entries), moved };
}

function pluginFiles({ plugins = [] }: Suite): Record<string, string> {
  const distinct = [...new Map(plugins.map(({ path, code }) => [path, code])).values()];
  return Object.fromEntries(distinct.map((code, at) => [`./plugins/${at}.cjs`, code]));
}

/** Loading writes out a fault's step, and gives a prompt to a turn of keys or of a feature, which a file may not have. */
function asWritten(turn: Turn): object {
  const faults = turn.faults?.map((fault) => ({
    ...fault,
    step: fault.step && writtenStep(fault.step),
  }));
  return { ...turn, faults, prompt: turn.keys || turn.use ? undefined : turn.prompt };
}

/** A loaded suite has most of its file's fields under the same names. */
export function suiteFileOf(
  { suite, limits, plan, runId }: SessionSpec,
  id: string,
  turnsBegun: number,
): JsonObject {
  const { model: _model, home, kind, turns, checks, startingFiles, ...rest } = suite;
  const isWhole = turnsBegun === turns.length;
  const inMs = (field: keyof typeof limits): string | undefined =>
    suite.limits[field] === undefined && field !== "turnTimeoutMs"
      ? undefined
      : `${(limits[field] ?? 0) / 1000}s`;
  const fields: JsonObject = {
    ...rest,
    formatVersion: 1,
    id,
    // A stack must have all its phases.
    kind: kind === "stack" && !isWhole ? "scenario" : kind,
    description: `${suite.id} as ${plan.agent} ${plan.agentVersion} played it with ${plan.model}, in run ${runId}`,
    fixture: hasEntries(startingFiles) ? "./start" : undefined,
    home: hasEntries(home) ? "./home" : undefined,
    script: "./script.yaml",
    plugins: suite.plugins?.length ? Object.keys(pluginFiles(suite)) : undefined,
    solution: suite.solution && "./solution.yaml",
    limits: {
      maxExchanges: limits.maxExchanges,
      turnTimeout: inMs("turnTimeoutMs"),
      commandTimeout: inMs("commandTimeoutMs"),
      sessionTimeout: inMs("sessionTimeoutMs"),
      idleTimeout: inMs("idleTimeoutMs"),
    },
    turns: turns.slice(0, turnsBegun).map(asWritten),
    checks: isWhole ? checks : [],
  };
  // Whether the stack was a quick one is not kept, and a quick one may have any number of features.
  if (fields.kind === "stack") fields.quick = true;
  return pick(fields, Object.keys(suiteFileSchema(undefined).shape));
}

function requireFreezable({ plan, suite }: SessionSpec, summary: SessionSummary): void {
  const { start, end, turns } = summary;
  if (!start || !end || turns.length === 0) {
    throw new InputError(`${plan.id} has not played a turn and ended.`, "Choose another session.");
  }
  if (suite.drill) {
    throw new InputError(
      `${suite.id} is a drill, whose script is already neutral.`,
      `Run it with --drill ${suite.id}.`,
    );
  }
  if (!existsSync(join(start.dir, EVIDENCE_CASSETTE))) {
    throw new InputError(
      `The evidence of ${plan.id} is not here.`,
      `It ran on ${start.host}, in ${start.dir}.`,
    );
  }
}

const inFolder = (folder: string, files: FrozenFiles = {}): FrozenFiles =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [join(folder, path), file]));

/** Writes a session as a suite folder, with a script in place of the model. Throws InputError. */
export function freezeSession(
  spec: SessionSpec,
  summary: SessionSummary,
  out: string,
  names: ArgumentNames,
  plugins: Plugins,
): FrozenSuite {
  requireFreezable(spec, summary);
  requireNewFolder(out);
  const { suite } = spec;
  const notes = new Set<string>();
  const begun = summary.turns.length;
  if (begun < suite.turns.length) {
    notes.add(
      `The session ended in turn ${begun - 1}, so later turns and the final checks are left out.`,
    );
  }
  const custom = customCheckFiles(suite);
  const id = idOfFolder(out) ?? `frozen-${suite.id}`;
  const withMovedChecks = (_key: unknown, value: JsonObject): unknown =>
    value?.type === "custom" ? { ...value, module: custom.moved(`${value.module}`) } : value;
  const files = {
    ...custom.files,
    ...pluginFiles(suite),
    "script.yaml": yamlOf(scriptOf(summary, names, notes)),
    ...(suite.solution && { "solution.yaml": yamlOf(solutionFileOf(suite.solution)) }),
    "suite.yaml": yamlOf(suiteFileOf(spec, id, begun), withMovedChecks),
  };
  const all = {
    ...inFolder("start", suite.startingFiles),
    ...inFolder("home", suite.home),
    ...freezeInline(files),
  };
  const path = writeSuiteFolder(out, all, plugins);
  return { path, notes: [...notes] };
}
