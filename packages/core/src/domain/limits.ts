import { defined } from "@dhelix-e2e/base";
import { parseSize } from "@dhelix-e2e/base/input";
import type { RunSettings } from "./manifest.ts";

export interface Limits {
  /** A turn fails on reaching this many exchanges. */
  maxExchanges: number;
  turnTimeoutMs: number;
  /** For each build or test command that a check runs. */
  commandTimeoutMs: number;
  sessionTimeoutMs: number;
  /** For a script in which no tool takes long: the time that may pass with no request. */
  idleTimeoutMs?: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxExchanges: 50,
  turnTimeoutMs: 180_000,
  commandTimeoutMs: 120_000,
  sessionTimeoutMs: 30 * 60_000,
};

/** Later layers win: the defaults, then the suite, then flags. */
export function resolveLimits(...layers: readonly Partial<Limits>[]): Limits {
  return Object.assign({}, DEFAULT_LIMITS, ...layers.map(defined));
}

const GIB = 1024 ** 3;

/** What one session may use: its agent and its checks together. */
export interface ResourceLimits {
  memoryBytes: number;
  diskBytes: number;
  processes: number;
}

export function resourceLimits({ memory, disk, processes }: RunSettings): ResourceLimits {
  return {
    memoryBytes: parseSize(memory ?? "") ?? 8 * GIB,
    diskBytes: parseSize(disk ?? "") ?? 20 * GIB,
    processes: processes ?? 1024,
  };
}
