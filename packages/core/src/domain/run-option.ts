import type { Rates } from "./spend.ts";

/** The kinds of value that an option may take, each with its type once it has been read. */
interface ValueTypes {
  switch: boolean;
  text: string;
  /** The name of an environment variable. */
  variable: string;
  /** A flag takes them with commas. */
  names: string[];
  /** They may hold commas, so a flag is repeated for each. */
  texts: string[];
  /** TCP ports. A flag is repeated for each. */
  ports: number[];
  count: number;
  turn: number;
  /** Milliseconds. Users write it with its unit. */
  duration: number;
  /** With its unit, such as `4G`. */
  size: string;
  dollars: number;
  /** By model. */
  prices: Record<string, Rates>;
}

export type ValueKind = keyof ValueTypes;

/** One row of the table of run options. */
export interface RunOption {
  flag: string;
  help: string;
  /** A kind of value, or the words to choose from. */
  value: ValueKind | readonly string[];
  /** When the command that reproduces a session repeats it: by default always, unless it `picks`. */
  reproduced?: "never" | "in-replay" | "going-live" | "with-cassettes" | "with-service";
  /** By default it stands at the top level of a plan. */
  inPlan?: false | "limits";
  /** A plan gives a path relative to itself. Some options take an id or a URL in its place. */
  path?: "always" | "or-id" | "or-url" | "in-image";
  /** A flag that picks suites replaces all of a plan's suites, and likewise for agents. */
  picks?: "suites" | "agents";
  /** It is kept under its own name in the run's settings, where sessions read it. */
  stored?: true;
}

export type OptionTable = Record<string, RunOption>;

type ValueOf<Value extends RunOption["value"]> = Value extends ValueKind
  ? ValueTypes[Value]
  : Value[number];

export type ValuesOf<Table extends OptionTable> = {
  -readonly [Name in keyof Table]?: ValueOf<Table[Name]["value"]>;
};

/** The flags read no exponent, which `String` would give a very small number. */
export const decimal = (amount: number): string =>
  amount.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 20 });
