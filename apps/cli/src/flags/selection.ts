import { OPTION_ROWS, type RunOption, type ValueKind } from "@dhelix-e2e/core";
import type { RunRequest } from "@dhelix-e2e/core/run";
import { Option } from "commander";
import * as parsers from "./option-values.ts";

/** The flags as commander hands them over. */
export type SelectionFlags = Record<string, unknown>;

type Parser = (argument: string, earlier: never) => unknown;

const PARSERS: Record<ValueKind, Parser | undefined> = {
  switch: undefined,
  text: undefined,
  // Commander would echo a value that is refused, and this one may be a key.
  variable: undefined,
  names: parsers.list,
  texts: parsers.repeated,
  ports: parsers.ports,
  count: parsers.positiveInteger,
  turn: parsers.turnNumber,
  duration: parsers.duration,
  size: parsers.size,
  dollars: parsers.dollars,
  prices: parsers.prices,
  environment: parsers.environment,
};

export function flagFor({ flag, help, value }: RunOption): Option {
  const option = new Option(flag, help);
  if (typeof value !== "string") return option.choices(value);
  const parse = PARSERS[value];
  return parse
    ? option.argParser((argument, earlier) => parse(argument, earlier as never))
    : option;
}

export function toRequest(flags: SelectionFlags): RunRequest {
  return Object.fromEntries(
    OPTION_ROWS.map(([name, option]) => [name, flags[flagFor(option).attributeName()]]),
  );
}
