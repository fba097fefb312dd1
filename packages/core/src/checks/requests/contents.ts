import { contentOf, type Item, type ModelRequest, textOf } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { judgeRequests, mainRequests, requestFields } from "./requests.ts";
import {
  fulfilment,
  quoted,
  shortfall,
  wantedFields,
  wantsSomething,
  withJsonUnwrapped,
} from "./wanted-text.ts";

const PARTS = [
  "system",
  "user",
  "assistant",
  "reasoning",
  "tool_call",
  "tool_result",
  "tools",
] as const;

function readable(item: Item): string {
  const mayBeJson = item.kind === "tool_call" || item.kind === "tool_result";
  return mayBeJson ? withJsonUnwrapped(contentOf(item)) : contentOf(item);
}

function textIn(
  { items, tools }: ModelRequest,
  part: (typeof PARTS)[number] | undefined,
  read = readable,
): string {
  if (part === "tools") {
    const described = tools.map(({ name, description, parameters }) =>
      [name, description, JSON.stringify(parameters ?? {})].join("\n"),
    );
    return described.join("\n");
  }
  const chosen = items.filter(({ kind }) => part === undefined || kind === part);
  return chosen.map(read).join("\n");
}

function miscount(text: string, once: readonly string[]): string | undefined {
  const timesOf = (part: string): number => text.split(part).length - 1;
  const wrong = once.find((part) => timesOf(part) !== 1);
  if (wrong === undefined) return undefined;
  const times = timesOf(wrong);
  return times === 0 ? `lacks ${quoted([wrong])}` : `holds ${quoted([wrong])} ${times} times`;
}

export const requestContains = defineCheck({
  type: "request_contains",
  description: "What the agent sent the model holds the texts.",
  fields: {
    ...requestFields,
    part: z
      .enum(PARTS)
      .optional()
      .describe(
        "The only part to look at. `tools` means their names, descriptions and schemas. The default is all but `tools`.",
      ),
    ifFirstHeld: z
      .boolean()
      .optional()
      .describe(
        "Asks only that nothing is lost, and passes if the first request already fell short.",
      ),
    once: wantedFields.all.describe("Each of these texts must be there exactly once."),
    ...wantedFields,
  },
  problem: (spec) =>
    spec.once || wantsSomething(spec)
      ? undefined
      : 'needs "all", "any", "none", "once" or "pattern"',
  run(spec, context) {
    const where = spec.part === undefined ? "" : ` (looking at: ${spec.part})`;
    const { once = [] } = spec;
    const held = [...fulfilment(spec), ...(spec.once ? [`holds ${quoted(once)} once`] : [])];
    const judge = ({ request }: RecordedExchange): CheckOutcome => {
      const problem =
        shortfall(textIn(request, spec.part), spec) ??
        miscount(textIn(request, spec.part, contentOf), once);
      return problem ? failed(problem + where) : passed(held.join(" and ") + where);
    };
    const first = spec.ifFirstHeld ? mainRequests(context, spec.subagent)[0] : undefined;
    if (first && judge(first).verdict === "failed") {
      return passed(`nothing was lost, since the first request already ${judge(first).message}`);
    }
    return judgeRequests(context, spec, judge);
  },
});

/** The call that wrote the file holds its text too, so calls and results are not looked at. */
export const instructionsSent = defineCheck({
  type: "instructions_sent",
  description: "Every line of the instruction file is in the request's system or user text.",
  fields: requestFields,
  run(choice, context) {
    const { files, instructionFile } = context;
    const lines = (files.readText(instructionFile) ?? "")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line !== "");
    if (lines.length === 0) return failed(`${instructionFile} is missing or empty`);
    return judgeRequests(context, choice, ({ request: { items } }) => {
      const given = `${textOf(items, "system")}\n${textOf(items, "user")}`;
      const missing = lines.filter((line) => !given.includes(line));
      if (missing.length === 0) {
        return passed(`gives the model all ${lines.length} lines of ${instructionFile}`);
      }
      return failed(
        `lacks ${missing.length} of the ${lines.length} lines of ${instructionFile}, such as ${excerpt(missing[0] ?? "")}`,
      );
    });
  },
});
