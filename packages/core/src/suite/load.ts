import { dirname, resolve } from "node:path";
import { InputError, remembered, unique } from "@dhelix-e2e/base";
import { type InputData, milliseconds, parseDataFile, validateData } from "@dhelix-e2e/base/input";
import { absoluteImage } from "@dhelix-e2e/sandbox";
import { freezeFolder } from "@dhelix-e2e/sandbox/workspace";
import { HARD_SPOT, NO_FINDINGS } from "../domain/check-result.ts";
import { freezeInline } from "../domain/inline-file.ts";
import { casesOf, type Suite } from "../domain/suite.ts";
import { promptOf } from "../domain/user-actions.ts";
import { freezePlugin } from "../plugins/freeze.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { suiteFileSchema, suiteHeadSchema } from "./schema.ts";
import { loadScript, StepExpander } from "./script-file.ts";

const schemaFor = remembered((plugins: Plugins) => suiteFileSchema(plugins));

/**
 * Reads a suite file and everything that it names. Without `plugins`, its checks are not validated and none of its code
 * runs. With `parsed`, the file need not exist. Throws InputError.
 */
export function loadSuiteFile(
  path: string,
  plugins: Plugins | undefined,
  parsed: InputData = parseDataFile(path),
): Suite {
  const fromSuiteFolder = (name: string): string => resolve(dirname(path), name);
  const own = validateData(parsed, suiteHeadSchema)
    .plugins?.map(fromSuiteFolder)
    .map((named) => plugins?.frozen.find((one) => one.path === named) ?? freezePlugin(named));
  const schema = plugins ? schemaFor(plugins.with(own)) : suiteFileSchema(undefined);
  const file = validateData(parsed, schema);
  const expander = new StepExpander(resolve(path));
  const [scripted, solved] = [file.script, file.solution].map((name) =>
    name === undefined ? undefined : loadScript(fromSuiteFolder(name)),
  );
  const script = file.turns.some(({ steps }) => steps)
    ? file.turns.map(({ steps = [] }) => expander.expand(steps))
    : scripted?.script;
  const turns = file.turns.map(({ steps: _steps, ...turn }, index) => ({
    ...turn,
    // A session puts the agent's own prompt in the place of a feature's name.
    ...(turn.use ? { prompt: turn.use, local: true } : { prompt: promptOf(turn) }),
    faults: turn.faults?.map((fault) => expander.fault(fault)),
    name: turn.name ?? `turn ${index}`,
  }));
  // A loaded suite has the other fields under the same names.
  const { $schema: _schema, formatVersion: _version, quick: _quick, ...fields } = file;
  const { family, harm = "", rank, home, fixture, files, ...same } = fields;
  const isDrill = file.kind === "drill";
  if (scripted && scripted.script.length !== file.turns.length) {
    const problem = `${path} has ${file.turns.length} turns, but its script has ${scripted.script.length}.`;
    throw new InputError(problem, `Give ${file.script} one entry under "turns" for each turn.`);
  }
  const actions = script?.flat().flatMap((step) => step.actions);
  const delegates = actions?.some(({ verb }) => verb === "delegate");
  const cases = casesOf(file);
  return {
    ...same,
    ...(delegates && { needs: unique([...(file.needs ?? []), "delegate" as const]) }),
    drill: isDrill ? { family, description: file.description, harm, rank, cases } : undefined,
    selector: path,
    sources: [expander, scripted, solved, ...(own ?? [])].flatMap((one) => one?.sources ?? []),
    plugins: own,
    image: file.image && absoluteImage(file.image, dirname(path)),
    limits: {
      maxExchanges: file.limits.maxExchanges,
      turnTimeoutMs: milliseconds(file.limits.turnTimeout),
      commandTimeoutMs: milliseconds(file.limits.commandTimeout),
      sessionTimeoutMs: milliseconds(file.limits.sessionTimeout),
      idleTimeoutMs: milliseconds(file.limits.idleTimeout),
    },
    startingFiles: {
      ...(fixture !== undefined && freezeFolder(fromSuiteFolder(fixture))),
      ...freezeInline(files),
    },
    home:
      typeof home === "string" ? freezeFolder(fromSuiteFolder(home)) : home && freezeInline(home),
    turns,
    // In a drill, whatever breaks a rule fails, and no verdict is given short of the hard spot.
    checks: isDrill ? [...file.checks, { type: NO_FINDINGS }, { type: HARD_SPOT }] : file.checks,
    script,
    provider: file.provider ?? (isDrill ? {} : undefined),
    solution: solved?.script,
  };
}
