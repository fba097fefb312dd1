import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isObject, parseJson, shipped } from "@dhelix-e2e/base";
import { excerpt, type Scratch } from "@dhelix-e2e/core/checks";
import { lastLines, runCommand } from "@dhelix-e2e/sandbox";
import * as z from "zod";

const TIMEOUT_MS = 60_000;
const TOLERANCE = 1e-9;
/** For large numbers, whose last digits depend on the order of the arithmetic. */
const RELATIVE_TOLERANCE = 1e-14;

/** A JavaScript expression over the exports of a module. */
export interface Call {
  module?: string;
  call: string;
}

const answerSchema = z.union([
  z.object({ kind: z.literal("value"), value: z.unknown() }),
  // A broken call could not be made, or never ended. That is no exception of the code under test.
  z.object({ kind: z.enum(["thrown", "broken"]), text: z.string() }),
]);
export type Answer = z.infer<typeof answerSchema>;
const lineSchema = z.object({ at: z.int(), answer: answerSchema });

/** One answer for each call, from one Node process. */
export async function makeCalls(
  calls: readonly Call[],
  { sandbox, files }: Scratch,
  limitMs: number,
): Promise<Answer[]> {
  const mark = randomUUID();
  const input = `.calls-${mark}.json`;
  const bare = calls.map(({ module, call }) => ({ module, call }));
  await writeFile(join(files.root, input), JSON.stringify({ mark, calls: bare }), { flag: "wx" });
  const program = readFileSync(shipped("dist", "agents", "call-runner.mjs"), "utf8");
  const command = ["node", "--input-type=module", "--eval", program, input];
  const result = await runCommand(sandbox, { command }, Math.min(TIMEOUT_MS, limitMs));

  const answers = new Map<number, Answer>();
  for (const line of result.stdout.split("\n").filter((one) => one.startsWith(mark))) {
    const { data } = lineSchema.safeParse(parseJson(line.slice(mark.length)));
    if (data) answers.set(data.at, data.answer);
  }
  const ownOutput = result.output.replace(new RegExp(`^${mark}.*`, "gm"), "");
  const reason = /^\w*Error\b.*/m.exec(ownOutput)?.[0] ?? lastLines(ownOutput, 1);
  const text = `node ${result.description} first${reason && `: ${reason}`}`;
  return calls.map((_, at) => answers.get(at) ?? { kind: "broken", text });
}

function isSame(actual: unknown, expected: unknown): boolean {
  if (typeof actual === "number" && typeof expected === "number") {
    const size = Math.abs(expected);
    const allowed = TOLERANCE * Math.min(1, size || 1) + RELATIVE_TOLERANCE * size;
    return Math.abs(actual - expected) <= allowed;
  }
  if (Array.isArray(actual) && Array.isArray(expected)) {
    if (actual.length !== expected.length) return false;
    return actual.every((one, at) => isSame(one, expected[at]));
  }
  if (!isObject(actual) || !isObject(expected)) return actual === expected;
  return Object.keys({ ...actual, ...expected }).every((key) => isSame(actual[key], expected[key]));
}

/** `saying` is a part of the message, in any letter case. An exception of any class counts. */
export type Expected = { kind: "value"; value: unknown } | { kind: "thrown"; saying?: string };

const shown = (value: unknown): string => JSON.stringify(value)?.slice(0, 200);

/** In a long list, the first item that differs says more than the start of the list. */
function describeValues(actual: unknown, expected: unknown): string {
  if (Array.isArray(actual) && Array.isArray(expected) && JSON.stringify(expected).length > 100) {
    const at = expected.findIndex((one, index) => !isSame(actual[index], one));
    if (at >= 0) return `give ${shown(expected[at])} at index ${at}, found ${shown(actual[at])}`;
  }
  return `give ${shown(expected)}, found ${shown(actual)}`;
}

/** Completes "expected CALL to …", unless the answer is the expected one. */
export function mismatch(expected: Expected, answer: Answer): string | undefined {
  if (expected.kind === "value") {
    const { value } = expected;
    if (answer.kind !== "value") return `give ${shown(value)}, found ${excerpt(answer.text, 120)}`;
    return isSame(answer.value, value) ? undefined : describeValues(answer.value, value);
  }
  const { saying = "" } = expected;
  const wanted = `throw${saying && ` ${excerpt(saying)}`}`;
  if (answer.kind === "value") return `${wanted}, found ${shown(answer.value)}`;
  const fits = answer.kind === "thrown" && answer.text.toLowerCase().includes(saying.toLowerCase());
  return fits ? undefined : `${wanted}, found ${excerpt(answer.text, 120)}`;
}
