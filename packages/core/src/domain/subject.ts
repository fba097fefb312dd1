import { unique } from "@dhelix-e2e/base";
import type { RunManifest } from "./manifest.ts";

/** What a run tests, for a list of runs. */
export interface RunSubject {
  suites: string[];
  /** Each with its version. */
  agents: string[];
  /** Such as `gpt-4.1`, `replay of gpt-4.1` or `scripted`. */
  models: string[];
}

export function subjectOf({ sessions }: RunManifest): RunSubject {
  return {
    suites: unique(sessions.map(({ suite }) => suite)),
    agents: unique(sessions.map(({ agent, agentVersion }) => `${agent} ${agentVersion}`)),
    models: unique(
      sessions.map(({ mode, model }) => (mode === "replay" ? `replay of ${model}` : model)),
    ),
  };
}

/** Such as "a, b +3". */
export function firstNames(names: readonly string[], limit: number): string {
  const rest = names.length - limit;
  return `${names.slice(0, limit).join(", ")}${rest > 0 ? ` +${rest}` : ""}`;
}
