/** Runs a user's frozen plug-in in this process, and holds all that it gives back to its contract. */

import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { InputError, messageOf, shipped, unlessAborted, within } from "@dhelix-e2e/base";
import { validateData } from "@dhelix-e2e/base/input";
import { type ConversationRule, type RequestRule, SEVERITIES } from "@dhelix-e2e/fixtures/rules";
import * as z from "zod";
import type { Check } from "../checks/kit/check.ts";
import { type CheckOutcome, METRIC_IDS } from "../domain/check-result.ts";
import type { FrozenPlugin } from "../domain/suite.ts";
import { KIT } from "./freeze.ts";
import type { Plugin, ReportFormat } from "./plugin.ts";

/** Only a run with a plug-in pays for making these. */
function contracts() {
  const name = z.string().regex(/^\w[\w.-]*$/, "must be letters, digits, dots, - and _");
  const method = z.custom((value) => typeof value === "function", "must be a function");
  const schema = z.custom((value) => value instanceof z.ZodObject, "must come from defineCheck");
  const rules = z.array(z.object({ id: name, check: method })).optional();
  const said = { message: z.string(), evidence: z.string().optional() };
  const severity = z.enum(SEVERITIES);
  return {
    plugin: z.strictObject({
      checks: z.array(z.object({ type: name, schema, run: method })).optional(),
      requestRules: rules,
      conversationRules: rules,
      formats: z
        .array(z.object({ id: name, fileName: name.optional(), render: method }))
        .optional(),
      suiteProblems: method.optional(),
      excuse: method.optional(),
      beforeLive: method.optional(),
    }),
    outcome: z.object({
      verdict: z.enum(["passed", "failed", "unverified"]),
      message: z.string(),
      data: z.record(z.string(), z.unknown()).optional(),
      notApplicable: z.literal(true).optional(),
      metric: z.enum(METRIC_IDS).optional(),
    }),
    violation: z.looseObject({ ...said, path: z.string(), severity: severity.optional() }),
    observation: z.looseObject({ ...said, severity }),
  };
}

function validated<T>(data: unknown, label: string, schema: z.ZodType): T {
  return validateData({ data, locate: () => label }, schema) as T;
}

function defaultExportOf({ path, code }: FrozenPlugin): unknown {
  const nodeRequire = createRequire(path);
  const require = (id: string): unknown =>
    nodeRequire(id === KIT ? shipped("dist", "plugin.js") : id);
  const module: { exports: { default?: unknown } } = { exports: {} };
  try {
    const run = compileFunction(code, ["module", "exports", "require"], { filename: path });
    run(module, module.exports, require);
  } catch (error) {
    throw new InputError(`The plug-in ${path} threw as it was loaded: ${messageOf(error)}`);
  }
  return "__esModule" in module.exports ? module.exports.default : module.exports;
}

/** Whatever a part of it throws, or gives in the wrong shape, becomes a plain Error that names the part. Throws InputError. */
export function loadPlugin(frozen: FrozenPlugin): Plugin {
  const contract = contracts();
  const plugin = defaultExportOf(frozen) as Plugin;
  if (typeof plugin !== "object" || plugin === null) {
    throw new InputError(
      `The default export of ${frozen.path} is no plug-in.`,
      "End it with `export default definePlugin({ checks: [...] })`.",
    );
  }
  validated(plugin, frozen.path, contract.plugin);
  const broken = (part: string, cause: unknown): Error =>
    new Error(`The ${part} of the plug-in ${frozen.path} is broken: ${messageOf(cause)}`, {
      cause,
    });

  const guardCheck = (check: Check): Check => ({
    ...check,
    // Its code may have changed, though its fields have not.
    alwaysRegraded: true,
    async run(spec, context) {
      try {
        // A check that never answers must not hold up its session, nor keep it from being cancelled.
        const answer = unlessAborted(context.signal, Promise.resolve(check.run(spec, context)));
        const given = await within(context.limits.sessionTimeoutMs, answer);
        const outcome = validated<CheckOutcome>(given, "its outcome", contract.outcome);
        return JSON.parse(JSON.stringify(outcome));
      } catch (error) {
        context.signal.throwIfAborted();
        throw broken(`check ${check.type}`, error);
      }
    },
  });

  const guardRule = <Rule extends RequestRule | ConversationRule>(
    rule: Rule,
    finding: z.ZodType,
  ): Rule => ({
    ...rule,
    check(...seen: unknown[]): unknown[] {
      try {
        const found: Iterable<unknown> = Reflect.apply(rule.check, rule, seen);
        return [...found].map((one) => validated(one, "its finding", finding));
      } catch (error) {
        throw broken(`rule ${rule.id}`, error);
      }
    },
  });

  const guardFormat = (format: ReportFormat): ReportFormat => ({
    ...format,
    async render(report, run) {
      try {
        const text = await format.render(structuredClone(report), run);
        if (typeof text !== "string") throw new Error("it must return text");
        return text;
      } catch (error) {
        throw broken(`format ${format.id}`, error);
      }
    },
  });

  return {
    ...plugin,
    checks: plugin.checks?.map(guardCheck),
    requestRules: plugin.requestRules?.map((rule) => guardRule(rule, contract.violation)),
    conversationRules: plugin.conversationRules?.map((rule) =>
      guardRule(rule, contract.observation),
    ),
    formats: plugin.formats?.map(guardFormat),
  };
}
