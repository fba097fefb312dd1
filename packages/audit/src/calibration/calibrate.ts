/** Finds an agent's dialect by experiment. */

import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Calibration } from "@dhelix-e2e/agents/agent-file/traits";
import { stateHome } from "@dhelix-e2e/base/locations";
import type { AgentInstall } from "@dhelix-e2e/core/domain/agent";
import type { RunSettings } from "@dhelix-e2e/core/domain/manifest";
import { removeTree } from "@dhelix-e2e/sandbox/workspace/remove";
import { findControls } from "./controls.ts";
import { type Experiment, Lab } from "./lab.ts";
import { findHabits } from "./plain-turns.ts";

/** They all start at once. One that needs another's finding awaits `lab.once(other)`. */
const EXPERIMENTS: readonly Experiment[] = [findHabits, findControls];

/** Gives `work` a lab, and ends and removes its sessions afterwards. */
export async function withLab<Result>(
  agent: AgentInstall,
  settings: RunSettings,
  signal: AbortSignal,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const root = settings.workdir ?? join(stateHome(), "lint");
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const dir = mkdtempSync(join(realpathSync(root), "calibration-"));
  try {
    return await work(new Lab({ agent, settings, dir, signal }));
  } finally {
    await removeTree(dir);
  }
}

export async function calibrate(lab: Lab): Promise<Calibration> {
  const findings = await Promise.all(EXPERIMENTS.map((experiment) => lab.once(experiment)));
  return Object.assign({}, ...findings);
}
