/** What is still failing, for `--failed`: a file in the state folder for each command, project and agent. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson, sha256, stateHome, writeAtomically } from "@dhelix-e2e/base";
import { type AgentInstall, type Asked, MODES } from "@dhelix-e2e/core";
import type { RunRequest } from "@dhelix-e2e/core/run";
import { repositoryAround } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";

const request = z.looseObject({}).transform((given) => given as RunRequest);

const failureSchema = z.object({
  agent: z.string(),
  /** The id of a suite, or of a law's case. */
  name: z.string(),
  mode: z.enum(MODES),
  model: z.string(),
  repeat: z.int(),
  /** What selects its suite. A case has none. */
  picks: request.optional(),
  /** The cases of one bug have the same. */
  bug: z.string().optional(),
  /** Those of the run in which it failed. */
  options: request,
});
export type Failure = z.output<typeof failureSchema>;

const fileSchema = z.object({
  formatVersion: z.literal(1),
  /** Of the last run. */
  mode: z.enum(MODES),
  /** The newest first. */
  failures: z.array(failureSchema),
});

/** What a session tried. */
export type Trial = Pick<Failure, "agent" | "name" | "mode" | "model" | "repeat">;

export const keyOf = ({ agent, name, mode, model, repeat }: Trial): string =>
  JSON.stringify([agent, name, mode, model, repeat]);

export class FailureFile {
  private readonly path: string;

  constructor({ command, cwd }: Omit<Asked, "options">, { id, location, settings }: AgentInstall) {
    const owner = [repositoryAround(cwd) ?? cwd, id, settings?.dir ?? location];
    const name = `${command}-${sha256(JSON.stringify(owner)).slice(0, 32)}.json`;
    this.path = join(stateHome(), "failures", name);
  }

  /** Undefined when there has been no run. A file that is damaged, or of another format, is as good as none. */
  read(): z.output<typeof fileSchema> | undefined {
    if (!existsSync(this.path)) return undefined;
    return fileSchema.safeParse(parseJson(readFileSync(this.path, "utf8")), { jitless: true }).data;
  }

  /** Only what was seen to hold is forgotten, so a run that tried a part keeps the failures of the rest. */
  update(mode: Failure["mode"], failed: readonly Failure[], held: readonly Trial[]): void {
    const before = this.read();
    const replaced = new Set([...failed, ...held].map(keyOf));
    const kept = before?.failures.filter((one) => !replaced.has(keyOf(one))) ?? [];
    const after = JSON.stringify({ formatVersion: 1, mode, failures: [...failed, ...kept] });
    if (after !== JSON.stringify(before)) writeAtomically(this.path, after);
  }
}
