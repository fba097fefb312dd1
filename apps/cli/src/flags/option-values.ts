import {
  DURATION_HINT,
  MAX_TIMER_MS,
  parseDuration,
  parseSize,
  SIZE_HINT,
} from "@dhelix-e2e/base/input";
import type { Rates } from "@dhelix-e2e/core";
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

export function ports(value: string, earlier: number[] = []): number[] {
  if (/^[1-9]\d*$/.test(value) && Number(value) <= 65_535) return [...earlier, Number(value)];
  throw new InvalidArgumentError("Give a port from 1 to 65535, and repeat the flag for more.");
}

export function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === undefined) throw new InvalidArgumentError(DURATION_HINT);
  if (ms > MAX_TIMER_MS) throw new InvalidArgumentError("The longest is 24d.");
  return ms;
}

export function size(value: string): string {
  if (parseSize(value) === undefined) throw new InvalidArgumentError(SIZE_HINT);
  return value;
}

export function dollars(value: string): number {
  const amount = /^\$?\d*\.?\d+$/.test(value) ? Number(value.replace("$", "")) : 0;
  if (amount > 0) return amount;
  throw new InvalidArgumentError("Give an amount of US dollars, such as 2.50.");
}

/** The sign is needed, since a bare 0.5 could mean a half or half a percent. */
export function percentage(value: string): number {
  if (/^\d*\.?\d+%$/.test(value)) return Number.parseFloat(value) / 100;
  throw new InvalidArgumentError("Give a percentage with its sign, such as 80%.");
}

export function percentageOfAll(value: string): number {
  const share = percentage(value);
  if (share > 1) throw new InvalidArgumentError("The most is 100%.");
  return share;
}

export function prices(value: string, earlier: Record<string, Rates> = {}): Record<string, Rates> {
  const [, model, input, output, cached, written] =
    /^(.+)=(\d*\.?\d+)\/(\d*\.?\d+)(?:\/(\d*\.?\d+))?(?:\/(\d*\.?\d+))?$/.exec(value) ?? [];
  if (model === undefined) {
    throw new InvalidArgumentError("Write MODEL=INPUT/OUTPUT, in US dollars for a million tokens.");
  }
  const cacheWrite = written === undefined ? undefined : Number(written);
  const cachedInput = cached === undefined ? undefined : Number(cached);
  return {
    ...earlier,
    [model]: { input: Number(input), output: Number(output), cachedInput, cacheWrite },
  };
}

/** Collects a repeated flag whose values may hold commas. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function turnNumber(value: string): number {
  if (!/^\d{1,6}$/.test(value)) {
    throw new InvalidArgumentError("Give the number of a turn, counted from 0.");
  }
  return Number(value);
}
