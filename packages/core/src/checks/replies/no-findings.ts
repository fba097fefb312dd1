import { RULE_IDS, type RuleFinding, SEVERITIES, type Severity } from "@dhelix-e2e/fixtures/rules";
import * as z from "zod";
import { type CheckOutcome, NO_FINDINGS } from "../../domain/check-result.ts";
import { BYPASSES_GATEWAY, defineCheck, failed, passed, unverified } from "../kit/check.ts";

/** Plug-ins add rules, so the names are checked where those are known. Editors offer ours. */
const ruleIds = z
  .array(z.union([z.enum(RULE_IDS), z.string()]))
  .min(1)
  .optional();

export function judgeFindings(findings: readonly RuleFinding[], mildest: Severity): CheckOutcome {
  const [first, ...rest] = findings.filter(
    ({ severity }) => mildest === "warning" || severity === "error",
  );
  if (!first) return passed(`the rules found no ${mildest === "error" ? "error" : "fault"}`);
  const more = rest.length > 0 ? ` (and ${rest.length} more)` : "";
  return failed(
    `${first.rule} in turn ${first.turn}, exchange ${first.exchange}: ${first.message}${more}`,
  );
}

/** Lets the audit's rules decide a verdict. `severity` is the mildest that fails it. */
export const noFindings = defineCheck({
  type: NO_FINDINGS,
  isGuard: true,
  description: "The rules found no error in the agent's requests.",
  fields: {
    severity: z
      .enum(SEVERITIES)
      .default("error")
      .describe("With `warning`, warnings fail the check too."),
    rules: ruleIds.describe("The ids of the only rules that count."),
    except: ruleIds.describe("The ids of rules that do not count."),
  },
  run({ severity, rules, except }, { scope, agent }) {
    if (agent?.direct) return unverified(BYPASSES_GATEWAY);
    if (scope.every(({ exchanges }) => exchanges.length === 0)) {
      return failed("expected requests for the rules to judge, but there was none");
    }
    if (scope.every(({ agentCost }) => agentCost === undefined)) {
      return unverified("the session is from a version that had no rules; run it again");
    }
    const isAsked = (rule: string): boolean =>
      (rules?.includes(rule) ?? true) && !except?.includes(rule);
    const findings = scope.flatMap((turn) => turn.findings ?? []);
    return judgeFindings(
      findings.filter(({ rule }) => isAsked(rule)),
      severity,
    );
  },
});
