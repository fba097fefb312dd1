import { canonicalJson, valueAt } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import type { ModelRequest } from "@dhelix-e2e/fixtures";
import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { judgeRequests, mainRequests, requestFields } from "./requests.ts";

function isWithin(value: unknown, min = -Infinity, max = Infinity): boolean {
  return typeof value === "number" && value >= min && value <= max;
}

export const requestSetting = defineCheck({
  type: "request_setting",
  description: "A setting of the request has a value, or is in a range.",
  fields: {
    ...requestFields,
    setting: nonEmptyText.describe(
      "`model`, `stream` or an option such as `temperature`. Dots lead into an object.",
    ),
    equals: z.json().optional().describe("The value. Give this, or `min` or `max`."),
    min: z.number().optional().describe("The smallest value."),
    max: z.number().optional().describe("The largest value."),
  },
  problem({ equals, min, max }) {
    const hasRange = min !== undefined || max !== undefined;
    return hasRange === (equals === undefined) ? undefined : 'needs "equals", or "min" or "max"';
  },
  run({ request: choice = "every", subagent, side, setting, equals, min, max }, context) {
    const range = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`];
    const wanted =
      equals === undefined ? range.filter(Boolean).join(" and ") : canonicalJson(equals);
    return judgeRequests(context, { request: choice, subagent, side }, ({ request }) => {
      const all = { model: request.model, stream: request.stream, ...request.settings };
      // The name may lead into an object, as `reasoning.effort` does.
      const value = valueAt(all, setting.split("."));
      if (value === undefined) {
        const known = Object.keys(all).join(", ");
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
  description: "The request offers a tool.",
  fields: {
    ...requestFields,
    tool: nonEmptyText.describe("The tool's name."),
    offered: z.boolean().optional().describe("With `false`, it must not be offered."),
  },
  run({ request: choice = "every", subagent, side, tool, offered = true }, context) {
    return judgeRequests(context, { request: choice, subagent, side }, ({ request }) => {
      const names = request.tools.map(({ name }) => name);
      const isOffered = names.includes(tool);
      const found = isOffered
        ? `offers ${tool}`
        : `does not offer ${tool}, but ${names.join(", ") || "no tool"}`;
      return isOffered === offered ? passed(found) : failed(found);
    });
  },
});

/** An agent may fit its output limit to the room that is left. */
const VARIES = /max_?(output_|completion_)?tokens/i;

function setupOf({ model, settings, tools }: ModelRequest): Record<string, string> {
  const steady = Object.entries(settings).filter(([name]) => !VARIES.test(name));
  const all = [...steady, ["model", model], ["tools", tools.map(({ name }) => name).sort()]];
  return Object.fromEntries(all.map(([name, value]) => [name, canonicalJson(value)]));
}

export const settingsKept = defineCheck({
  type: "settings_kept",
  isGuard: true,
  description:
    "The turn's first request has the model, the options and the tool names of the last one before it. The output limit may differ.",
  fields: {},
  run(_spec, context) {
    const requests = mainRequests({ ...context, scope: context.turns }, false);
    const at = requests.findIndex(({ turn }) => turn === context.turns.length - 1);
    const [before, after] = [requests[at - 1], requests[at]].map(
      (one) => one && setupOf(one.request),
    );
    if (!before || !after)
      return failed("this turn and the one before did not both send a request");
    const changed = Object.keys({ ...before, ...after }).find(
      (name) => before[name] !== after[name],
    );
    if (changed === undefined) return passed("the model, the settings and the tools are as before");
    return failed(
      `${changed} was ${before[changed] ?? "absent"} in the turn before, and is now ${after[changed] ?? "absent"}`,
    );
  },
});
