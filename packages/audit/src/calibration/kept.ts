/** Keeps each calibration in the state folder, for as long as the agent and the harness stay the same. */

import { createHash, type Hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { AGENT_FILE_ADAPTER, type Calibration, calibrationSchema } from "@dhelix-e2e/agents";
import { asObject, parseJson, sha256, stateHome, writeAtomically } from "@dhelix-e2e/base";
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

/** A file that is damaged, or of another format, is as good as none. */
function readCalibration(path: string): Calibration | undefined {
  if (!existsSync(path)) return undefined;
  const stored = asObject(parseJson(readFileSync(path, "utf8")));
  const isSound = stored.formatVersion === 1 && calibrationSchema.safeParse(stored).success;
  return isSound ? stored : undefined;
}

export class KeptCalibration {
  private readonly folder = join(stateHome(), "calibrations");
  /** The start of the name, which is the same whatever `--env` and `--agent-arg` add. */
  private readonly build: string;
  private readonly path: string;

  constructor(agent: AgentInstall, settings: RunSettings) {
    this.build = `${agent.id}-${keyOf(agent, settings)}`;
    const extras = agent.extras ? `-${sha256(JSON.stringify(agent.extras)).slice(0, 16)}` : "";
    this.path = join(this.folder, `${this.build}${extras}.json`);
  }

  read(): Calibration | undefined {
    return readCalibration(this.path);
  }

  /** The newest of this build, with whichever variables and arguments it was made. */
  readNewest(): Calibration | undefined {
    const [newest] = (existsSync(this.folder) ? readdirSync(this.folder) : [])
      .filter((name) => name.startsWith(this.build))
      .map((name) => join(this.folder, name))
      .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    return newest === undefined ? undefined : readCalibration(newest);
  }

  write(calibration: Calibration): void {
    writeAtomically(this.path, `${JSON.stringify(calibration, null, 2)}\n`);
  }
}
