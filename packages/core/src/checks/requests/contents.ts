/** Checks of what a request holds: its texts, its settings and its tools. */

import { canonicalJson, valueAt } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import { contentOf, type Item, type ModelRequest, textOf } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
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

/** The call that wrote the file holds its text too, so calls and results are not looked at. */
export const instructionsSent = defineCheck({
  type: "instructions_sent",
  fields: { request: requestField },
  run({ request: choice }, context) {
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

/** `name` may lead into an object, as `reasoning.effort` does. */
function settingOf({ model, stream, settings }: ModelRequest, name: string): unknown {
  return valueAt({ model, stream, ...settings }, name.split("."));
}

function isWithin(value: unknown, min = -Infinity, max = Infinity): boolean {
  return typeof value === "number" && value >= min && value <= max;
}

export const requestSetting = defineCheck({
  type: "request_setting",
  fields: {
    request: requestField,
    setting: nonEmptyText,
    equals: z.json().optional(),
    min: z.number().optional(),
    max: z.number().optional(),
  },
  problem({ equals, min, max }) {
    const hasRange = min !== undefined || max !== undefined;
    return hasRange === (equals === undefined) ? undefined : 'needs "equals", or "min" or "max"';
  },
  run({ request: choice = "every", setting, equals, min, max }, context) {
    const range = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`];
    const wanted =
      equals === undefined ? range.filter(Boolean).join(" and ") : canonicalJson(equals);
    return judgeRequests(context, choice, ({ request }) => {
      const value = settingOf(request, setting);
      if (value === undefined) {
        const known = ["model", "stream", ...Object.keys(request.settings)].join(", ");
        return failed(`has no ${setting}; expected ${wanted}. It has: ${known}`);
      }
      const holds =
        equals === undefined ? isWithin(value, min, max) : canonicalJson(value) === wanted;
      const found = `has ${setting} ${canonicalJson(value)}`;
      return holds ? passed(found) : failed(`${found}; expected ${wanted}`);
    });
  },
});

export const toolOffered = defineCheck({
  type: "tool_offered",
  fields: { request: requestField, tool: nonEmptyText, offered: z.boolean().optional() },
  run({ request: choice = "every", tool, offered = true }, context) {
    return judgeRequests(context, choice, ({ request }) => {
      const names = request.tools.map(({ name }) => name);
      const isOffered = names.includes(tool);
      const found = isOffered
        ? `offers ${tool}`
        : `does not offer ${tool}, but ${names.join(", ") || "no tool"}`;
      return isOffered === offered ? passed(found) : failed(found);
    });
  },
});
