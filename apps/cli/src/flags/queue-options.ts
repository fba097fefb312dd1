import { DURATION_HINT, parseDuration } from "@dhelix-e2e/base/input";
import {
  DEFAULT_QUEUE,
  PLAIN_NAME,
  PLAIN_NAME_HINT,
  PRIORITIES,
  type Priority,
} from "@dhelix-e2e/daemon/queue/contract";
import type { WhereOptions } from "@dhelix-e2e/library/runs/open";
import { type Command, InvalidArgumentError, Option } from "commander";

export interface PlacementOptions extends WhereOptions {
  queue: string;
  priority: Priority;
}

export const redisOption = (): Option =>
  new Option("--redis <url>", "a shared Redis (default: DHELIX_E2E_REDIS_URL)");

export function plainName(value: string): string {
  if (PLAIN_NAME.test(value)) return value;
  throw new InvalidArgumentError(PLAIN_NAME_HINT);
}

/** Unlike a time limit, an age may be zero or months long. */
export function age(value: string): number {
  const ms = /^0+(ms|s|m|h|d)?$/.test(value) ? 0 : parseDuration(value);
  if (ms === undefined) throw new InvalidArgumentError(DURATION_HINT);
  return ms;
}

export function withPlacement(command: Command): Command {
  return command
    .option(
      "--queue <name>",
      "send it to the workers that serve this name",
      plainName,
      DEFAULT_QUEUE,
    )
    .addOption(
      new Option("--priority <level>", "high takes the next free place")
        .choices(Object.keys(PRIORITIES))
        .default("normal"),
    )
    .addOption(redisOption());
}
