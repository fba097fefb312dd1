import { parseSize } from "@dhelix-e2e/base/input";
import type { RunSettings } from "./manifest.ts";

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
