import { contentOf, type Item, type ModelRequest } from "@dhelix-e2e/fixtures/conversation";
import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { withinPatternLimit } from "../kit/source-files.ts";
import { judgeRequests, requestField } from "./requests.ts";
import {
  fulfilment,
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

function textIn({ items, tools }: ModelRequest, part: (typeof PARTS)[number] | undefined): string {
  if (part === "tools") {
    const described = tools.map(({ name, description, parameters }) =>
      [name, description, JSON.stringify(parameters ?? {})].join("\n"),
    );
    return described.join("\n");
  }
  const chosen = items.filter(({ kind }) => part === undefined || kind === part);
  return chosen.map(readable).join("\n");
}

export const requestContains = defineCheck({
  type: "request_contains",
  fields: { request: requestField, part: z.enum(PARTS).optional(), ...wantedFields },
  problem: (spec) => (wantsSomething(spec) ? undefined : 'needs "all", "any", "none" or "pattern"'),
  run(spec, context) {
    const where = spec.part === undefined ? "" : ` (looking at: ${spec.part})`;
    return withinPatternLimit(() =>
      judgeRequests(context, spec.request, ({ request }) => {
        const problem = shortfall(textIn(request, spec.part), spec);
        return problem ? failed(problem + where) : passed(fulfilment(spec).join(" and ") + where);
      }),
    );
  },
});
