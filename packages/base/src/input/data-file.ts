import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { InputError } from "../errors.ts";
import { asObject, isNested, mapStrings, valueAt } from "../json.ts";
import { shipped } from "../locations.ts";
import { sha256 } from "../text.ts";
import { offerChoices } from "./suggest.ts";
import { readTextFile } from "./text-file.ts";
import { YamlText } from "./yaml-text.ts";

const MAX_PROBLEMS_SHOWN = 8;
const MAX_REPAIR_ROUNDS = 4;
const BOOLEANS = new Map(
  Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }),
);
const NAMED_FIELDS = { name: "a set of fields", fix: "Write it like { name: value }." };
const TYPES: Record<string, { name: string; fix?: string }> = {
  string: { name: "text", fix: "Put it in quotes." },
  int: { name: "a whole number", fix: "Write digits only." },
  number: { name: "a number", fix: "Write it like 2000000 or 2.5." },
  boolean: { name: "true or false" },
  array: { name: "a list", fix: "Write it like [one, two], or start each item's line with `- `." },
  object: NAMED_FIELDS,
  record: NAMED_FIELDS,
};

/** Parsed data that can say where each value came from. */
export interface InputData {
  readonly data: unknown;
  locate(path: Path): string;
  spelling?(path: Path): string | undefined;
}

type Issue = z.core.$ZodIssue;
type Path = readonly PropertyKey[];

/** Of a union's alternatives, the one that the value has the shape of says most. */
function narrowed(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [issue];
  const isOtherShape = ({ code, path }: Issue): boolean =>
    path.length === 0 && /^invalid_(type|value)$/.test(code);
  const closest =
    issue.errors.find((branch) => !branch.some(isOtherShape)) ?? issue.errors[0] ?? [];
  return closest.flatMap((inner) => narrowed({ ...inner, path: [...issue.path, ...inner.path] }));
}

/** What a value of the wrong type plainly means, such as an unquoted `3` where text is wanted. */
function meaningOf(given: unknown, expected: string, spelling: string | undefined): unknown {
  if (typeof given === "object" || given === undefined) return undefined;
  if (expected === "string") return spelling ?? String(given);
  const text = String(given).trim();
  if (expected === "array") return /[\s,]/.test(text) ? undefined : [spelling ?? given];
  if (expected === "boolean") return BOOLEANS.get(String(given).toLowerCase());
  const isNumeral = typeof given === "string" && /^-?\d+(\.\d+)?$/.test(text);
  return isNumeral && /^(number|int)$/.test(expected) ? Number(given) : undefined;
}

/** Says whether it changed the data. */
function repair(issue: Issue, input: InputData): boolean {
  const holder = valueAt(input.data, issue.path.slice(0, -1));
  const key = issue.path.at(-1);
  if (issue.code !== "invalid_type" || key === undefined || !isNested(holder)) return false;
  const given: unknown = Reflect.get(holder, key);
  // A heading such as `checks:` with nothing under it.
  if (given === null && !Array.isArray(holder) && /^(array|object|record)$/.test(issue.expected)) {
    return Reflect.deleteProperty(holder, key);
  }
  const meant = meaningOf(given, issue.expected, input.spelling?.(issue.path));
  return meant !== undefined && Reflect.set(holder, key, meant);
}

/** Only here is the schema at hand, with the fields that it would accept. */
function unknownFieldMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  const shape = asObject(Reflect.get(issue.inst ?? {}, "shape"));
  const fields = Object.keys(shape).filter((name) => name !== "$schema");
  return `has no field ${issue.keys.map((key) => JSON.stringify(key)).join(", ")}. ${offerChoices(issue.keys[0] ?? "", fields)}`;
}

function outOfRange(issue: z.core.$ZodIssueTooSmall | z.core.$ZodIssueTooBig): string {
  const isTooSmall = issue.code === "too_small";
  const exclusive = isTooSmall ? "over" : "under";
  const inclusive = isTooSmall ? "at least" : "at most";
  const limit = isTooSmall ? issue.minimum : issue.maximum;
  const bound = `${issue.inclusive ? inclusive : exclusive} ${limit}`;
  const unit = { array: "item", string: "character" }[issue.origin as string];
  return unit ? `must have ${bound} ${unit}${limit === 1 ? "" : "s"}.` : `must be ${bound}.`;
}

function explain(issue: Issue, given: unknown): string {
  const shown = JSON.stringify(given)?.slice(0, 60);
  if (issue.code === "invalid_type") {
    const { name = issue.expected, fix = "" } = TYPES[issue.expected] ?? {};
    if (given === undefined) return "is missing. Add it.";
    if (given === null) return `is empty. Give it ${name}.`;
    const noBreak =
      shown?.includes("\u00a0") && "It has a no-break space (U+00A0). Use a plain one.";
    return `must be ${name}, not ${shown}. ${noBreak || fix}`.trimEnd();
  }
  if (issue.code === "invalid_key") return issue.issues[0]?.message ?? issue.message;
  const isOutOfRange = issue.code === "too_small" || issue.code === "too_big";
  if (isOutOfRange && /^Too (small|big): /.test(issue.message)) return outOfRange(issue);
  const choices =
    issue.code === "invalid_value" ? issue.values : "options" in issue ? issue.options : undefined;
  if (!Array.isArray(choices)) return issue.message;
  return `${given === undefined ? "is missing" : `cannot be ${shown}`}. ${offerChoices(String(given), choices.map(String))}`;
}

/** Validates parsed data. Each mistake is reported with its line. */
export function validateData<T>(input: InputData, schema: z.ZodType<T>): T {
  for (let round = 0; ; round++) {
    // Compiling a schema takes longer than it saves on one file.
    const result = schema.safeParse(input.data, { error: unknownFieldMessage, jitless: true });
    if (result.success) return result.data;
    const issues = result.error.issues.flatMap(narrowed);
    if (round < MAX_REPAIR_ROUNDS && issues.filter((issue) => repair(issue, input)).length > 0) {
      continue;
    }

    const problems = issues.slice(0, MAX_PROBLEMS_SHOWN).map((issue) => {
      const unknownField = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
      const where = input.locate([...issue.path, ...unknownField]);
      return `${where}: ${issue.path.join(".") || "the top level"} ${explain(issue, valueAt(input.data, issue.path))}`;
    });
    const more = issues.length - problems.length;
    throw new InputError(problems.join("\n"), more > 0 ? `There are ${more} more.` : undefined);
  }
}

/** Validates what a program passed in. `label` stands in errors where a file's name would. Throws InputError. */
export function validateValue<T>(value: unknown, label: string, schema: z.ZodType<T>): T {
  // Validation may repair its input, and the caller's object is not ours to change.
  const data = mapStrings(value, String);
  return validateData({ data, locate: () => label }, schema);
}

/** Parses a YAML or JSON file. The build has parsed the shipped ones, and filed each under its hash. Throws InputError. */
export function parseDataFile(path: string): InputData {
  const text = readTextFile(path);
  const parsed = shipped("dist", "parsed", `${sha256(text)}.json`);
  if (!existsSync(parsed)) return new YamlText(text, path);
  let yaml: YamlText | undefined;
  const source = (): YamlText => {
    yaml ??= new YamlText(text, path);
    return yaml;
  };
  return {
    data: JSON.parse(readFileSync(parsed, "utf8")),
    locate: (at) => source().locate(at),
    spelling: (at) => source().spelling(at),
  };
}

/** Reads a YAML or JSON file and validates it. Throws InputError. */
export function readDataFile<T>(path: string, schema: z.ZodType<T>): T {
  return validateData(parseDataFile(path), schema);
}

/** The folder's `NAME.yaml` or `NAME.yml`, if it has one. Throws InputError if it has both. */
export function findYamlFile(folder: string, name: string): string | undefined {
  const [found, other] = [`${name}.yaml`, `${name}.yml`]
    .map((file) => join(folder, file))
    .filter((path) => existsSync(path));
  if (other) throw new InputError(`Both ${found} and ${other} exist.`, "Keep one of them.");
  return found;
}
