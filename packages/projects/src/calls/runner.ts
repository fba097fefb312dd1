/**
 * Runs in the sandbox, and only reports what each call gave. The expected values never enter the process that runs
 * the agent's code.
 */
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Answer, Call } from "./make-calls.ts";

const SOURCE_NAME = "the-call";

const [file = ""] = process.argv.splice(1);
const { calls, mark }: { calls: Call[]; mark: string } = JSON.parse(readFileSync(file, "utf8"));
rmSync(file);
const write = process.stdout.write.bind(process.stdout);

/** Lets a call try a command-line program. */
function node(...args: string[]): { code: number | null; stdout: string; stderr: string } {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { code: status, stdout, stderr };
}

/** Names what JSON would drop, or would pass off as `null` or `{}`. */
function plain(_key: string, value: unknown): unknown {
  const isOddNumber = typeof value === "number" && !Number.isFinite(value);
  if (isOddNumber || ["undefined", "function", "bigint"].includes(typeof value)) {
    return `<${String(value).slice(0, 40)}>`;
  }
  const kind = [Map, Set, RegExp, Error, Promise].find((one) => value instanceof one);
  return kind ? `<${kind.name}>` : value;
}

async function exportsOf(module: string | undefined): Promise<object> {
  if (module === undefined) return {};
  const loaded = await import(pathToFileURL(module).href);
  return { ...loaded.default, ...loaded };
}

/** An error of the call itself, such as a missing export, is not the module throwing. */
function isOfTheCall(error: unknown): boolean {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  return /^\s+at .*/m.exec(stack)?.[0].includes(SOURCE_NAME) ?? false;
}

async function answer({ module, call }: Call): Promise<Answer> {
  let evaluate: () => unknown;
  try {
    const scope = { node, ...(await exportsOf(module)) };
    const body = `with (scope) return (${call}\n)\n//# sourceURL=${SOURCE_NAME}`;
    evaluate = new Function("scope", body).bind(undefined, scope);
  } catch (error) {
    return { kind: "broken", text: String(error) };
  }
  try {
    return { kind: "value", value: JSON.parse(JSON.stringify(await evaluate(), plain)) };
  } catch (error) {
    return { kind: isOfTheCall(error) ? "broken" : "thrown", text: String(error) };
  }
}

for (const [at, call] of calls.entries()) {
  const line = JSON.stringify({ at, answer: await answer(call) });
  await new Promise((done) => write(`\n${mark}${line}\n`, done));
}
process.exit(0);
