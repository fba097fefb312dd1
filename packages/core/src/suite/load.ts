import { dirname, resolve } from "node:path";
import { InputError, remembered } from "@dhelix-e2e/base";
import { milliseconds, readTextFile, validateData, YamlText } from "@dhelix-e2e/base/input";
import { absoluteImage } from "@dhelix-e2e/sandbox";
import { freezeFolder } from "@dhelix-e2e/sandbox/workspace";
import { HARD_SPOT, NO_FINDINGS } from "../domain/check-result.ts";
import type { Suite } from "../domain/suite.ts";
import { promptOf } from "../domain/user-actions.ts";
import { freezePlugin } from "../plugins/freeze.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { suiteFileSchema, suiteHeadSchema } from "./schema.ts";
import { loadScript, scriptFrom } from "./script-file.ts";
import { freezeInline } from "./setting-fields.ts";

const schemaFor = remembered((plugins: Plugins) => suiteFileSchema(plugins));

/**
 * Reads a suite file and everything that it names. Without `plugins`, its checks are not validated and none of its code
 * runs. Throws InputError.
 */
export function loadSuiteFile(path: string, plugins: Plugins | undefined): Suite {
  const fromSuiteFolder = (name: string): string => resolve(dirname(path), name);
  const text = new YamlText(readTextFile(path), path);
  const own = validateData(text, suiteHeadSchema)
    .plugins?.map(fromSuiteFolder)
    .map((named) => plugins?.frozen.find((one) => one.path === named) ?? freezePlugin(named));
  const schema = plugins ? schemaFor(plugins.with(own)) : suiteFileSchema(undefined);
  const file = validateData(text, schema);
  const inline = file.turns.some(({ steps }) => steps)
    ? scriptFrom(file.turns, resolve(path))
    : undefined;
  const scripted = file.script === undefined ? inline : loadScript(fromSuiteFolder(file.script));
  const { family, description, harm = "", home } = file;
  const isDrill = file.kind === "drill";
  if (scripted && scripted.script.length !== file.turns.length) {
    const problem = `${path} has ${file.turns.length} turns, but its script has ${scripted.script.length}.`;
    throw new InputError(problem, `Give ${file.script} one entry under "turns" for each turn.`);
  }
  const solved =
    file.solution === undefined ? undefined : loadScript(fromSuiteFolder(file.solution));
  return {
    id: file.id,
    kind: file.kind,
    description,
    drill: isDrill ? { family, description, harm } : undefined,
    selector: path,
    sources: [
      resolve(path),
      ...[scripted, solved, ...(own ?? [])].flatMap((one) => one?.sources ?? []),
    ],
    plugins: own,
    requires: file.requires,
    components: file.components,
    warm: file.warm,
    agents: file.agents,
    model: file.model,
    replay: file.replay,
    network: file.network,
    allowPorts: file.allowPorts,
    image: file.image && absoluteImage(file.image, dirname(path)),
    limits: {
      maxExchanges: file.limits.maxExchanges,
      turnTimeoutMs: milliseconds(file.limits.turnTimeout),
      commandTimeoutMs: milliseconds(file.limits.commandTimeout),
      sessionTimeoutMs: milliseconds(file.limits.sessionTimeout),
    },
    startingFiles: {
      ...(file.fixture !== undefined && freezeFolder(fromSuiteFolder(file.fixture))),
      ...freezeInline(file.files),
    },
    home:
      typeof home === "string" ? freezeFolder(fromSuiteFolder(home)) : home && freezeInline(home),
    env: file.env,
    turns: file.turns.map(({ steps: _steps, ...turn }, index) => ({
      ...turn,
      prompt: promptOf(turn),
      name: turn.name ?? `turn ${index}`,
    })),
    // In a drill, whatever breaks a rule fails, and no verdict is given short of the hard spot.
    checks: isDrill ? [...file.checks, { type: NO_FINDINGS }, { type: HARD_SPOT }] : file.checks,
    script: scripted?.script,
    provider: file.provider ?? (isDrill ? {} : undefined),
    needs: file.needs,
    solution: solved?.script,
    inputs: file.inputs,
  };
}
