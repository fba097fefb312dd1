import { RULE_IDS } from "@dhelix-e2e/fixtures/rules/catalog";
import { SEVERITIES } from "@dhelix-e2e/fixtures/rules/finding";
import * as z from "zod";
import { defineCheck, failed, passed, unverified } from "../kit/check.ts";

export const NO_FINDINGS = "no_findings";

const ruleIds = z.array(z.enum(RULE_IDS)).min(1).optional();

/** Lets the audit's rules decide a verdict. `severity` is the mildest that fails it. */
export const noFindings = defineCheck({
  type: NO_FINDINGS,
  fields: { severity: z.enum(SEVERITIES).default("error"), rules: ruleIds, except: ruleIds },
  run({ severity, rules, except }, { scope, agent }) {
    if (agent?.direct) {
      return unverified("the agent bypasses the gateway, so what it sent the model is unknown");
    }
    if (scope.every(({ exchanges }) => exchanges.length === 0)) {
      return failed("expected requests for the rules to judge, but there was none");
    }
    if (scope.every(({ agentCost }) => agentCost === undefined)) {
      return unverified("the session is from a version that had no rules; run it again");
    }
    const asked = new Set<string>(rules ?? RULE_IDS);
    for (const rule of except ?? []) asked.delete(rule);
    const found = scope
      .flatMap((turn) => turn.findings ?? [])
      .filter((finding) => asked.has(finding.rule))
      .filter((finding) => severity === "warning" || finding.severity === "error");
    const [first] = found;
    if (!first) return passed(`the rules found no ${severity === "error" ? "error" : "fault"}`);
    const more = found.length > 1 ? ` (and ${found.length - 1} more)` : "";
    return failed(
      `${first.rule} in turn ${first.turn}, exchange ${first.exchange}: ${first.message}${more}`,
    );
  },
});
