import {
  DURATION_HINT,
  MAX_TIMER_MS,
  parseDuration,
  parseSize,
  SIZE_HINT,
} from "@dhelix-e2e/base/input";
import type { Rates } from "@dhelix-e2e/core";
import { PLAIN_NAME, PLAIN_NAME_HINT } from "@dhelix-e2e/daemon/queue/contract";
import type { QueueLimits } from "@dhelix-e2e/daemon/queue/jobs";
import { InvalidArgumentError } from "commander";

function refuse(hint: string): never {
  throw new InvalidArgumentError(hint);
}

function wholeNumber(least: number, most: number, hint: string): (value: string) => number {
  const fits = (number: number): boolean => number >= least && number <= most;
  return (value) => (/^\d+$/.test(value) && fits(Number(value)) ? Number(value) : refuse(hint));
}

export const positiveInteger = wholeNumber(1, 1e15 - 1, "Give a whole number of 1 or more.");
export const turnNumber = wholeNumber(0, 999_999, "Give the number of a turn, counted from 0.");
export const seed = wholeNumber(0, 999_999_999, "Give a whole number of at most nine digits.");
export const port = wholeNumber(0, 65_535, "Give a port from 1 to 65535, or 0 for any free one.");
const oneOfPorts = wholeNumber(
  1,
  65_535,
  "Give a port from 1 to 65535, and repeat the flag for more.",
);

export const ports = (value: string, earlier: number[] = []): number[] => [
  ...earlier,
  oneOfPorts(value),
];

/** Collects a repeated flag whose values may hold commas. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Takes commas and repeated flags. A comma in the braces of a glob belongs to the glob. */
export function list(value: string, earlier: string[] = []): string[] {
  const items = value.split(/,(?![^{]*\})/).flatMap((item) => item.trim() || []);
  return items.length > 0 ? [...earlier, ...items] : refuse("Give at least one value.");
}

export const plainName = (value: string): string =>
  PLAIN_NAME.test(value) ? value : refuse(PLAIN_NAME_HINT);

export const queueNames = (value: string, earlier?: string[]): string[] =>
  list(value, earlier).map(plainName);

export function duration(value: string): number {
  const ms = parseDuration(value) ?? refuse(DURATION_HINT);
  return ms > MAX_TIMER_MS ? refuse("The longest is 24d.") : ms;
}

export const lockTimeout = (value: string): number =>
  duration(value) < 2000 ? refuse("The shortest is 2s.") : duration(value);

/** Unlike a time limit, an age may be zero or months long. */
export const age = (value: string): number =>
  /^0+(ms|s|m|h|d)?$/.test(value) ? 0 : (parseDuration(value) ?? refuse(DURATION_HINT));

export const size = (value: string): string =>
  parseSize(value) === undefined ? refuse(SIZE_HINT) : value;

export function dollars(value: string): number {
  const amount = /^\$?\d*\.?\d+$/.test(value) ? Number(value.replace("$", "")) : 0;
  return amount > 0 ? amount : refuse("Give an amount of US dollars, such as 2.50.");
}

/** The sign is needed, since a bare 0.5 could mean a half or half a percent. */
export function percentage(value: string): number {
  if (!/^\d*\.?\d+%$/.test(value)) refuse("Give a percentage with its sign, such as 80%.");
  return Number.parseFloat(value) / 100;
}

export const percentageOfAll = (value: string): number =>
  percentage(value) > 1 ? refuse("The most is 100%.") : percentage(value);

export function prices(value: string, earlier: Record<string, Rates> = {}): Record<string, Rates> {
  const [, model, input, output, cached, written] =
    /^(.+)=(\d*\.?\d+)\/(\d*\.?\d+)(?:\/(\d*\.?\d+))?(?:\/(\d*\.?\d+))?$/.exec(value) ?? [];
  if (model === undefined) refuse("Write MODEL=INPUT/OUTPUT, in US dollars for a million tokens.");
  const cacheWrite = written === undefined ? undefined : Number(written);
  const cachedInput = cached === undefined ? undefined : Number(cached);
  const rates = { input: Number(input), output: Number(output), cachedInput, cacheWrite };
  return { ...earlier, [model]: rates };
}

/** It refuses nothing, since commander would echo the value. Planning checks the names. */
export function environment(
  text: string,
  earlier: Record<string, string | null> = {},
): Record<string, string | null> {
  const [name = "", ...value] = text.split("=");
  return { ...earlier, [name]: value.length > 0 ? value.join("=") : null };
}

export const countOrOff = (value: string): QueueLimits["concurrency"] =>
  value === "off" ? value : positiveInteger(value);

export function rateOrOff(value: string): QueueLimits["rate"] {
  if (value === "off") return value;
  const [, max, period = ""] = /^([1-9]\d{0,8})\/(.+)$/.exec(value) ?? [];
  const perMs = parseDuration(period) ?? parseDuration(`1${period}`);
  if (perMs === undefined) refuse('Write a count and a period, such as 10/1m, or "off".');
  return { max: Number(max), perMs };
}
