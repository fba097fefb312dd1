import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, parseJson } from "@dhelix-e2e/base";
import { duration, milliseconds, nonEmptyText } from "@dhelix-e2e/base/input";
import { lastLines, runCommand } from "@dhelix-e2e/sandbox";
import { frozenTexts, layDown } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import type {
  CustomCheckAnswer,
  CustomCheckInput,
  CustomCheckRequest,
} from "../domain/custom-check.ts";
import { findTsx, type Tsx } from "../toolchains/tsx.ts";
import { type CheckContext, defineCheck, failed, passed, unverified } from "./kit/check.ts";

const RUNNER = `
import { readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
const file = new URL("input.json", import.meta.url);
const { module, mark, input } = JSON.parse(readFileSync(file, "utf8"));
rmSync(file);
const { default: check } = await import(pathToFileURL(module));
if (typeof check !== "function") throw new Error("its default export must be a function");
const answer = JSON.stringify(await check(input));
process.stdout.write("\\n" + mark + answer + "\\n", () => process.exit(0));`;

const answerSchema: z.ZodType<CustomCheckAnswer> = z.object({
  passed: z.boolean(),
  message: z.string().max(4000).optional(),
});

function requestsOf(turn: number, { turns, exchanges }: CheckContext): CustomCheckRequest[] {
  const own = exchanges().filter((exchange) => exchange.turn === turn);
  return own.map(({ index, request: { model, settings, tools, items } }) => {
    const side = turns[turn]?.exchanges.find((one) => one.index === index)?.side ?? false;
    return { side, model, settings, tools, items };
  });
}

/** What a custom check is handed. Each request repeats the whole history, so they come only when asked for. */
function inputFor(context: CheckContext, options: unknown, withRequests = false): CustomCheckInput {
  const { turn, turns } = context;
  return {
    options,
    turn: turn ?? null,
    turns: turns.map(({ index, name, prompt, reply, reportedError, toolUses, changes }) => ({
      index,
      name,
      prompt,
      reply,
      reportedError,
      requests: withRequests ? requestsOf(index, context) : undefined,
      toolCalls: toolUses.map(({ name: tool, arguments: args, actions, result }) => ({
        name: tool,
        arguments: args,
        actions,
        result,
      })),
      changes: changes.map(({ path, change }) => ({ path, change })),
    })),
  };
}

export const custom = defineCheck({
  type: "custom",
  description:
    "A script of your own returns `passed: true`. It runs in the sandbox, in a copy of the workspace, and may import no packages.",
  alwaysRegraded: true,
  fields: {
    module: nonEmptyText.describe(
      "The script, relative to the suite file. Its default export gets `options`, `turn` (the one that it follows, or `null` after the last) and `turns`. Each of those has `index`, `name`, `prompt`, `reply`, `reportedError`, `changes` (`path`, `change`) and `toolCalls` (`name`, `arguments`, `actions`, `result`).",
    ),
    options: z.json().optional().describe("Any value, which the script is given."),
    timeout: duration
      .optional()
      .describe("The script's time limit. The default is the suite's `commandTimeout`."),
    requests: z
      .boolean()
      .optional()
      .describe("The script also gets each turn's requests to the model."),
  },
  async run({ module, options, timeout, requests }, context) {
    const frozen = context.suite.customChecks;
    if (!frozen) throw new Error(`The suite was frozen without its custom check ${module}.`);
    let tsx: Tsx;
    try {
      tsx = findTsx([frozen.folder], `run ${module}`);
    } catch (error) {
      return unverified(messageOf(error));
    }
    const mark = randomUUID();
    const result = await context.withScratch(
      ({ sandbox }) => {
        const inside = (path: string): string => join(sandbox.inside.tmp, "check", path);
        const input = {
          module: inside(resolve(frozen.folder, module)),
          mark,
          input: inputFor(context, options, requests),
        };
        const own = {
          "run.mjs": RUNNER,
          "input.json": JSON.stringify(input),
          "package.json": '{"type":"module"}',
          "tsconfig.json": "{}",
        };
        layDown(frozenTexts({ ...frozen.files, ...own }), join(sandbox.host.tmp, "check"));
        const command = [
          "node",
          "--import",
          sandbox.pathInside(fileURLToPath(tsx.loader)),
          inside("run.mjs"),
        ];
        // Left alone, tsx would obey a tsconfig.json that the agent wrote.
        const env = { TSX_TSCONFIG_PATH: inside("tsconfig.json") };
        return runCommand(
          sandbox,
          { command, env },
          milliseconds(timeout) ?? context.limits.commandTimeoutMs,
        );
      },
      [tsx.modules],
    );

    const line = result.stdout.split("\n").find((one) => one.startsWith(mark));
    if (line === undefined) {
      const reason = /^\w*Error\b.*/m.exec(result.output)?.[0] ?? lastLines(result.output, 1);
      return failed(`${module} gave no answer: it ${result.description}. ${reason}`.trim(), {
        output: lastLines(result.output),
      });
    }
    const answer = answerSchema.safeParse(parseJson(line.slice(mark.length)));
    if (!answer.success) {
      return failed(
        `expected ${module} to return { passed, message }, found ${line.slice(mark.length, mark.length + 200)}`,
      );
    }
    const { passed: held, message = `${module} ${held ? "passed" : "failed"}` } = answer.data;
    return (held ? passed : failed)(message);
  },
});
