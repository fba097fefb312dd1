import { DURATION_HINT, MAX_TIMER_MS, parseDuration } from "@dhelix-e2e/core/input/duration";
import { InvalidArgumentError } from "commander";

/** Takes commas and repeated flags. */
export function list(value: string, earlier: string[] = []): string[] {
  const items = value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length === 0) throw new InvalidArgumentError("Give at least one value.");
  return [...earlier, ...items];
}

export function positiveInteger(value: string): number {
  if (/^[1-9]\d{0,14}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number of 1 or more.");
}

export function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === undefined) throw new InvalidArgumentError(DURATION_HINT);
  if (ms > MAX_TIMER_MS) throw new InvalidArgumentError("The longest is 24d.");
  return ms;
}
