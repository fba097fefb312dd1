import type { Secrets } from "@dhelix-e2e/core";
import type { RunStore } from "@dhelix-e2e/core/run";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { Site } from "../machine/site.ts";
import type { Jobs } from "../queue/jobs.ts";

/** What the parts of a daemon share. */
export interface DaemonContext {
  site: Site;
  store: RunStore;
  redis: Redis;
  jobs: Jobs;
  log: Logger;
  /** The keys that commands handed over, by run. They exist nowhere else. */
  keys: Map<string, Secrets>;
  /** How long a worker may be silent before its sessions go to another. */
  lockMs: number;
}
