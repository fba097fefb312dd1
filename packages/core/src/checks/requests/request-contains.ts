import { contentOf, type Item, type ModelRequest } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { judgeRequests, mainRequests, requestField } from "./requests.ts";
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
  fields: {
    request: requestField,
    part: z.enum(PARTS).optional(),
    ifFirstHeld: z.boolean().optional(),
    ...wantedFields,
  },
  problem: (spec) => (wantsSomething(spec) ? undefined : 'needs "all", "any", "none" or "pattern"'),
  run(spec, context) {
    const where = spec.part === undefined ? "" : ` (looking at: ${spec.part})`;
    const judge = ({ request }: RecordedExchange): CheckOutcome => {
      const problem = shortfall(textIn(request, spec.part), spec);
      return problem ? failed(problem + where) : passed(fulfilment(spec).join(" and ") + where);
    };
    const first = spec.ifFirstHeld ? mainRequests(context)[0] : undefined;
    if (first && judge(first).verdict === "failed") {
      return passed(`nothing was lost, since the first request already ${judge(first).message}`);
    }
    return judgeRequests(context, spec.request, judge);
  },
});
