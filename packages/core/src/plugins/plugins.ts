import { InputError } from "@dhelix-e2e/base";
import { offerChoices, unknownName } from "@dhelix-e2e/base/input";
import { type ExtraRules, RULE_IDS } from "@dhelix-e2e/fixtures/rules";
import * as z from "zod";
import type { Check, CheckContext, Excuse } from "../checks/kit/check.ts";
import { CHECKS } from "../checks/registry.ts";
import {
  type CheckSpec,
  MISSING_PROGRAM,
  NO_FINDINGS,
  UNMET_USER,
  UNSTRUCK_FAULTS,
} from "../domain/check-result.ts";
import type { FrozenPlugin } from "../domain/suite.ts";
import { loadPlugin } from "./load.ts";
import type { Plugin, ReportFormat } from "./plugin.ts";

/** Results, baselines and `--out` folders use these names for things of their own. */
const RESERVED = {
  check: [MISSING_PROGRAM, UNMET_USER, UNSTRUCK_FAULTS],
  rule: ["stopped"],
  file: ["sessions", "audit.md", "annotations.txt", "audit-failures"],
};

/** Core's own checks and rules, with all that some plug-ins add. It never changes. */
export class Plugins {
  private schema: z.ZodType<CheckSpec> | undefined;

  constructor(
    readonly all: readonly Plugin[] = [],
    /** Those among them that were loaded from a user's files. */
    readonly frozen: readonly FrozenPlugin[] = [],
  ) {}

  /** Runs each one's code afresh, unless its path is loaded already. Throws InputError, also if a name is taken. */
  with(more: readonly FrozenPlugin[] = []): Plugins {
    let plugins: Plugins = this;
    for (const one of more) {
      if (plugins.frozen.some(({ path }) => path === one.path)) continue;
      plugins = new Plugins([...plugins.all, loadPlugin(one)], [...plugins.frozen, one]);
      plugins.requireDistinctNames(one.path);
    }
    return plugins;
  }

  get checks(): Check[] {
    return [...CHECKS, ...this.all.flatMap(({ checks = [] }) => checks)];
  }

  get rules(): Required<ExtraRules> {
    return {
      requestRules: this.all.flatMap(({ requestRules = [] }) => requestRules),
      conversationRules: this.all.flatMap(({ conversationRules = [] }) => conversationRules),
    };
  }

  get ruleIds(): string[] {
    const { requestRules, conversationRules } = this.rules;
    return [...RULE_IDS, ...[...requestRules, ...conversationRules].map(({ id }) => id)];
  }

  get formats(): ReportFormat[] {
    return this.all.flatMap(({ formats = [] }) => formats);
  }

  /** Validates a check in a suite. */
  get checkSchema(): z.ZodType<CheckSpec> {
    const schemas = this.checks.map(({ schema }) => schema) as [z.ZodObject, ...z.ZodObject[]];
    this.schema ??= (
      z.discriminatedUnion("type", schemas) as unknown as z.ZodType<CheckSpec>
    ).superRefine((spec, issues) => this.refuseUnknownRules(spec, issues));
    return this.schema;
  }

  /** Throws InputError. */
  check(type: string): Check {
    const { checks } = this;
    const check = checks.find((candidate) => candidate.type === type);
    if (check) return check;
    const known = checks.map((one) => one.type);
    throw unknownName("check type", type, known);
  }

  excuse(spec: CheckSpec, context: CheckContext): Excuse | undefined {
    return this.all.flatMap((plugin) => plugin.excuse?.(spec, context) ?? [])[0];
  }

  /** A misspelt rule would find nothing, and so pass. */
  private refuseUnknownRules(spec: CheckSpec, issues: z.RefinementCtx): void {
    if (spec.type !== NO_FINDINGS) return;
    const known = this.ruleIds;
    for (const field of ["rules", "except"]) {
      for (const [at, id] of ((spec[field] ?? []) as string[]).entries()) {
        if (known.includes(id)) continue;
        const message = `cannot be "${id}". ${offerChoices(id, known)}`;
        issues.addIssue({ code: "custom", path: [field, at], message });
      }
    }
  }

  private requireDistinctNames(newest: string): void {
    const fileNames = this.formats.flatMap(({ fileName }) => fileName ?? []);
    const names = {
      check: [...RESERVED.check, ...this.checks.map(({ type }) => type)],
      rule: [...RESERVED.rule, ...this.ruleIds],
      format: this.formats.map(({ id }) => id),
      // Some file systems ignore case.
      file: [...RESERVED.file, ...fileNames.map((name) => name.toLowerCase())],
    };
    for (const [kind, all] of Object.entries(names)) {
      const taken = all.find((name, at) => all.indexOf(name) !== at);
      if (taken === undefined) continue;
      throw new InputError(
        `The plug-in ${newest} has a ${kind} named "${taken}", and that name is taken.`,
        "Give it a name that neither dhelix-e2e nor another plug-in uses.",
      );
    }
  }
}

/** Enough for drills, and for other suites that look only at the conversation. */
export const CORE_ONLY = new Plugins();
