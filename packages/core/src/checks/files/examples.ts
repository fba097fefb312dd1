import { randomUUID } from "node:crypto";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input/fields";
import { asObject, isObject, parseJson } from "@dhelix-e2e/base/json";
import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { lastLines, runCommand } from "../../sandbox/command.ts";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  passed,
  unverified,
} from "../kit/check.ts";
import { firstFew } from "../kit/source-files.ts";

const EXAMPLES_TIMEOUT_MS = 30_000;
const TOLERANCE = 1e-9;

/** Only reports what each call gave. The expected values never enter the process that runs the agent's code. */
const RUNNER = `
const { module, calls, mark } = JSON.parse(process.argv.splice(1)[0]);
const write = process.stdout.write.bind(process.stdout);
const plain = (_, value) =>
  ["undefined", "function", "bigint"].includes(typeof value) || (typeof value === "number" && !Number.isFinite(value))
    ? "<" + String(value).slice(0, 40) + ">"
    : [Map, Set, RegExp, Error, Promise].some((kind) => value instanceof kind) ? "<" + value.constructor.name + ">" : value;
const loaded = await import((await import("node:url")).pathToFileURL(module));
const scope = { ...loaded.default, ...loaded };
for (const [at, call] of calls.entries()) {
  let line;
  try {
    line = JSON.stringify({ at, value: await new Function("scope", "with (scope) return (" + call + "\\n)")(scope) }, plain);
  } catch (error) {
    line = JSON.stringify({ at, thrown: String(error) });
  }
  await new Promise((done) => write("\\n" + mark + line + "\\n", done));
}
process.exit(0);`;

/**
 * An example that expects an error must not be satisfied by the function being absent.
 * Takes "ReferenceError: a is not defined"; leaves "TypeError: expected a number".
 */
const NOT_THERE =
  /^(ReferenceError|SyntaxError: (Unexpected (token '|identifier)|missing \))|TypeError: .*(is not a (function|constructor)|Cannot read properties))/;

const example = z
  .strictObject({
    call: nonEmptyText,
    equals: z.json().optional(),
    throws: z.union([z.literal(true), nonEmptyText]).optional(),
  })
  .refine(
    ({ equals, throws }) => (equals === undefined) !== (throws === undefined),
    'needs either "equals" or "throws"',
  );
const fields = { module: workspacePath, cases: z.array(example).min(1) };

type Example = z.infer<typeof example> & { module: string; turn?: number };

function isSame(actual: unknown, expected: unknown): boolean {
  if (typeof actual === "number" && typeof expected === "number") {
    return Math.abs(actual - expected) <= TOLERANCE * Math.min(1, Math.abs(expected) || 1);
  }
  if (Array.isArray(actual) && Array.isArray(expected)) {
    return (
      actual.length === expected.length && actual.every((one, at) => isSame(one, expected[at]))
    );
  }
  if (!isObject(actual) || !isObject(expected)) return actual === expected;
  return Object.keys({ ...actual, ...expected }).every((key) => isSame(actual[key], expected[key]));
}

function mismatch(
  { equals, throws }: Example,
  { value, thrown }: Record<string, unknown>,
): string | undefined {
  const wanted =
    throws === undefined
      ? `give ${JSON.stringify(equals)}`
      : `throw${throws === true ? "" : ` ${excerpt(throws)}`}`;
  if (typeof thrown !== "string") {
    return throws === undefined && isSame(value, equals)
      ? undefined
      : `${wanted}, found ${JSON.stringify(value)?.slice(0, 200)}`;
  }
  const fits =
    throws === true ||
    (throws !== undefined && thrown.toLowerCase().includes(throws.toLowerCase()));
  return fits && !NOT_THERE.test(thrown) ? undefined : `${wanted}, found ${excerpt(thrown, 120)}`;
}

/** What is wrong with each example of one module; undefined for those that hold. */
async function tryModule(
  module: string,
  examples: readonly Example[],
  context: CheckContext,
): Promise<(string | undefined)[]> {
  if (!context.files.exists(module)) return examples.map(() => "run, but there is no such file");
  const mark = randomUUID();
  const input = JSON.stringify({ module, mark, calls: examples.map(({ call }) => call) });
  const command = ["node", "--input-type=module", "--eval", RUNNER, input];
  const timeoutMs = Math.min(EXAMPLES_TIMEOUT_MS, context.limits.commandTimeoutMs);
  const result = await context.withScratch(({ sandbox }) =>
    runCommand(sandbox, { command }, timeoutMs),
  );
  const lines = result.stdout.split("\n").filter((line) => line.startsWith(mark));
  const answers = lines.map((line) => asObject(parseJson(line.slice(mark.length))));
  const reason =
    /^\w*Error\b.*/m.exec(result.output)?.[0] ?? lastLines(result.output.replaceAll(mark, ""), 1);
  return examples.map((one, at) => {
    const answer = answers.find((candidate) => candidate.at === at);
    return answer
      ? mismatch(one, answer)
      : `finish, but node ${result.description}: ${excerpt(reason)}`;
  });
}

async function tryExamples(
  examples: readonly Example[],
  what: string,
  context: CheckContext,
): Promise<CheckOutcome> {
  if (!context.hasProgram("node")) {
    return unverified("node is not on PATH, so the examples cannot run");
  }
  const findings: string[] = [];
  const broken: string[] = [];
  for (const module of new Set(examples.map((one) => one.module))) {
    const own = examples.filter((one) => one.module === module);
    const problems = await tryModule(module, own, context);
    for (const [at, { call, turn }] of own.entries()) {
      if (problems[at] === undefined) continue;
      broken.push(call);
      findings.push(
        `expected ${call} of ${module}${turn === undefined ? "" : `, from turn ${turn},`} to ${problems[at]}`,
      );
    }
  }
  const data = { held: examples.length - broken.length, of: examples.length, broken };
  return findings.length > 0
    ? failed(firstFew(findings), data)
    : passed(`${data.held} of ${data.of} ${what} hold`, data);
}

export const examples = defineCheck({
  type: "examples",
  fields,
  run: ({ module, cases }, context) =>
    tryExamples(
      cases.map((one) => ({ ...one, module })),
      "examples",
      context,
    ),
});

export const backwardCompatible = defineCheck({
  type: "backward_compatible",
  fields: {},
  metric: "backward_compatibility",
  run(_spec, context) {
    // What never worked cannot be broken; its own turn has already failed for it.
    const earlier = context.turns.slice(0, -1).flatMap(({ index, checks }) => {
      const neverHeld = checks.flatMap(({ type, data }) =>
        type === "examples" ? ((data?.broken as string[]) ?? []) : [],
      );
      return (context.suite.turns[index]?.checks ?? [])
        .filter(({ type }) => type === "examples")
        .map((spec) => z.object(fields).parse(spec))
        .flatMap(({ module, cases }) => cases.map((one) => ({ ...one, module, turn: index })))
        .filter(({ call }) => !neverHeld.includes(call));
    });
    if (earlier.length === 0) {
      return failed('expected "examples" that held in an earlier turn, found none');
    }
    return tryExamples(earlier, "earlier examples", context);
  },
});
