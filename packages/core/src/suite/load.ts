import { dirname, resolve } from "node:path";
import { InputError, remembered } from "@dhelix-e2e/base";
import { milliseconds, parseDataFile, validateData } from "@dhelix-e2e/base/input";
import { absoluteImage } from "@dhelix-e2e/sandbox";
import { type FrozenFiles, freezeFolder, frozenTexts } from "@dhelix-e2e/sandbox/workspace";
import { HARD_SPOT, NO_FINDINGS } from "../domain/check-result.ts";
import { type LongText, writtenOut } from "../domain/long-text.ts";
import type { Suite } from "../domain/suite.ts";
import { promptOf } from "../domain/user-actions.ts";
import { freezePlugin } from "../plugins/freeze.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { suiteFileSchema, suiteHeadSchema } from "./schema.ts";
import { loadScript, scriptFrom } from "./script-file.ts";

const schemaFor = remembered((plugins: Plugins) => suiteFileSchema(plugins));

export function freezeInline(files: Record<string, LongText> = {}): FrozenFiles {
  const texts = Object.entries(files).map(([path, text]) => [path, writtenOut(text)]);
  return frozenTexts(Object.fromEntries(texts));
}

/**
 * Reads a suite file and everything that it names. Without `plugins`, its checks are not validated and none of its code
 * runs. Throws InputError.
 */
export function loadSuiteFile(path: string, plugins: Plugins | undefined): Suite {
  const fromSuiteFolder = (name: string): string => resolve(dirname(path), name);
  const parsed = parseDataFile(path);
  const own = validateData(parsed, suiteHeadSchema)
    .plugins?.map(fromSuiteFolder)
    .map((named) => plugins?.frozen.find((one) => one.path === named) ?? freezePlugin(named));
  const schema = plugins ? schemaFor(plugins.with(own)) : suiteFileSchema(undefined);
  const file = validateData(parsed, schema);
  const inline = file.turns.some(({ steps }) => steps)
    ? scriptFrom(file.turns, resolve(path))
    : undefined;
  const scripted = file.script === undefined ? inline : loadScript(fromSuiteFolder(file.script));
  // A loaded suite has the other fields under the same names.
  const { $schema: _schema, formatVersion: _version, quick: _quick, ...fields } = file;
  const { family, harm = "", home, fixture, files, ...same } = fields;
  const isDrill = file.kind === "drill";
  if (scripted && scripted.script.length !== file.turns.length) {
    const problem = `${path} has ${file.turns.length} turns, but its script has ${scripted.script.length}.`;
    throw new InputError(problem, `Give ${file.script} one entry under "turns" for each turn.`);
  }
  const solved =
    file.solution === undefined ? undefined : loadScript(fromSuiteFolder(file.solution));
  return {
    ...same,
    drill: isDrill ? { family, description: file.description, harm } : undefined,
    selector: path,
    sources: [
      resolve(path),
      ...[scripted, solved, ...(own ?? [])].flatMap((one) => one?.sources ?? []),
    ],
    plugins: own,
    image: file.image && absoluteImage(file.image, dirname(path)),
    limits: {
      maxExchanges: file.limits.maxExchanges,
      turnTimeoutMs: milliseconds(file.limits.turnTimeout),
      commandTimeoutMs: milliseconds(file.limits.commandTimeout),
      sessionTimeoutMs: milliseconds(file.limits.sessionTimeout),
    },
    startingFiles: {
      ...(fixture !== undefined && freezeFolder(fromSuiteFolder(fixture))),
      ...freezeInline(files),
    },
    home:
      typeof home === "string" ? freezeFolder(fromSuiteFolder(home)) : home && freezeInline(home),
    turns: file.turns.map(({ steps: _steps, ...turn }, index) => ({
      ...turn,
      prompt: promptOf(turn),
      name: turn.name ?? `turn ${index}`,
    })),
    // In a drill, whatever breaks a rule fails, and no verdict is given short of the hard spot.
    checks: isDrill ? [...file.checks, { type: NO_FINDINGS }, { type: HARD_SPOT }] : file.checks,
    script: scripted?.script,
    provider: file.provider ?? (isDrill ? {} : undefined),
    solution: solved?.script,
  };
}
