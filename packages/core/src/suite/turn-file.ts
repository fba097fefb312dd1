/** The `.jsonl` turn files of dhelix's own test harness: one turn on each line. */

import { parse, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import {
  idFromName,
  nonEmptyText,
  readTextFile,
  validateData,
  YamlText,
} from "@dhelix-e2e/base/input";
import * as z from "zod";
import type { CheckSpec } from "../domain/check-result.ts";
import { emptySuite, type Suite, type Turn } from "../domain/suite.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { checkSchemaOf } from "./schema.ts";

const MAX_TURNS = 1000;
/** Takes "passed" and "✓"; leaves "password". */
const SUCCESS_WORD = /^(pass(ed|es|ing)?|✓|✔|통과)$/i;

const turnLine = z.strictObject({
  /** Only a label: lines run in file order. */
  turn: z.union([z.number(), z.string()]).optional(),
  name: nonEmptyText.optional(),
  prompt: nonEmptyText,
});

/** These files ask for passing tests by looking for words such as "test", which a failing report has too. */
function impliedChecks(prompt: string, assertions: readonly CheckSpec[]): CheckSpec[] {
  const phrases = assertions
    .filter(({ type }) => type === "response_contains")
    .flatMap(({ any = [], all = [] }) => [any, all].flat().map(String));
  const wantsSuccess =
    phrases.some((phrase) => SUCCESS_WORD.test(phrase)) &&
    !phrases.some((phrase) => /fail|실패/i.test(phrase));
  if (!wantsSuccess || !/\btests?\b|테스트/i.test(prompt)) return [];
  const name = "the tests that the reply speaks of passed";
  return [{ type: "last_run_succeeded", name, command: "test|jest|mocha" }];
}

/** Throws InputError. */
export function loadTurnFile(path: string, plugins: Plugins | undefined): Suite {
  const line = turnLine.extend({ assertions: z.array(checkSchemaOf(plugins)).default([]) });
  const lines = readTextFile(path)
    .split("\n")
    .map((text, at) => ({ text: text.trim().replace(/,$/, ""), number: at + 1 }))
    .filter(({ text }) => !/^(#|\/\/|$)/.test(text));
  if (lines.length === 0 || lines.length > MAX_TURNS) {
    const fix = `Give it 1 to ${MAX_TURNS} lines such as {"prompt": "Say hello.", "assertions": []}.`;
    throw new InputError(`${path} has ${lines.length} turns.`, fix);
  }
  const turns = lines.map(({ text, number }, index): Turn => {
    if (!text.startsWith("{") || !text.includes("}")) {
      throw new InputError(
        `${path}:${number}: this line is not a whole JSON object.`,
        "Put each turn on one line, with no list or code fence around the turns.",
      );
    }
    const given = validateData(new YamlText(text, path, number), line);
    const { name = `turn ${index}`, prompt, assertions } = given;
    return { name, prompt, checks: [...assertions, ...impliedChecks(prompt, assertions)] };
  });
  const id = idFromName(parse(path).name) ?? "turns";
  return { ...emptySuite(id, "scenario"), selector: path, sources: [resolve(path)], turns };
}
