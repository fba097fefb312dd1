/** Keeps each calibration in the state folder, for as long as the agent and the harness stay the same. */

import { createHash, type Hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { AGENT_FILE_ADAPTER, type Calibration, calibrationSchema } from "@dhelix-e2e/agents";
import { asObject, parseJson, stateHome, writeAtomically } from "@dhelix-e2e/base";
import type { AgentInstall, RunSettings } from "@dhelix-e2e/core";
import { findProgram } from "@dhelix-e2e/sandbox";

/** Adds when each file below `path` last changed. A link to a folder is not followed. */
function addFiles(hash: Hash, path: string, skipped: ReadonlySet<string>): void {
  if (skipped.has(path) || basename(path) === ".git") return;
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) {
      hash.update(`${path} ${stats.size} ${stats.ctimeMs}\n`);
      return;
    }
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      const inner = join(path, entry.name);
      const leadsAway =
        entry.isSymbolicLink() && statSync(inner, { throwIfNoEntry: false })?.isDirectory();
      if (!leadsAway) addFiles(hash, inner, skipped);
    }
  } catch {
    // What cannot be read here, the agent cannot read either.
  }
}

/** The version of an agent file says little of its program, so all files that the program can read count too. */
function keyOf(agent: AgentInstall, settings: RunSettings): string {
  const { adapter, version, build, command, readable } = agent;
  const { sandbox, images, environment, hidden } = settings;
  const hash = createHash("sha256");
  hash.update(JSON.stringify([adapter, version, build, command, agent.settings, sandbox, images]));
  const program = findProgram(command[0] ?? "", environment.PATH);
  const ownFiles = adapter === AGENT_FILE_ADAPTER ? [...readable, program ?? []].flat() : [];
  const harness = dirname(fileURLToPath(import.meta.url));
  for (const path of [harness, ...ownFiles]) addFiles(hash, path, new Set(hidden));
  return hash.digest("hex").slice(0, 32);
}

export class KeptCalibration {
  private readonly path: string;

  constructor(agent: AgentInstall, settings: RunSettings) {
    this.path = join(stateHome(), "calibrations", `${agent.id}-${keyOf(agent, settings)}.json`);
  }

  /** A file that is damaged, or of another format, is as good as none. */
  read(): Calibration | undefined {
    if (!existsSync(this.path)) return undefined;
    const stored = asObject(parseJson(readFileSync(this.path, "utf8")));
    const isSound = stored.formatVersion === 1 && calibrationSchema.safeParse(stored).success;
    return isSound ? stored : undefined;
  }

  write(calibration: Calibration): void {
    writeAtomically(this.path, `${JSON.stringify(calibration, null, 2)}\n`);
  }
}
