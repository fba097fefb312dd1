/** What a plug-in may add. Ours and users' are the same kind of thing. */
import type { Problem } from "@dhelix-e2e/base/input";
import type { ConversationRule, RequestRule } from "@dhelix-e2e/fixtures/rules";
import type { Check, CheckContext, Excuse } from "../checks/kit/check.ts";
import type { CheckSpec } from "../domain/check-result.ts";
import type { RunSettings, RunState } from "../domain/manifest.ts";
import type { Phase, Suite } from "../domain/suite.ts";
import type { Plugins } from "./plugins.ts";

/** `Report` is the content of report.json, which is made above this package. */
export interface ReportFormat<Report = unknown> {
  id: string;
  /** Its name in an `--out` folder. A format that is only printed has none. */
  fileName?: string;
  render(report: Report, run: RunState): string | Promise<string>;
}

/** A suite file whose fields are each valid. */
export interface SuiteDraft extends Pick<Suite, "kind" | "components" | "inputs" | "checks"> {
  quick?: boolean;
  solution?: string;
  turns: readonly { phase?: Phase; prompt?: string; checks: readonly CheckSpec[] }[];
}

export interface Plugin<Report = unknown> {
  checks?: readonly Check[];
  requestRules?: readonly RequestRule[];
  conversationRules?: readonly ConversationRule[];
  formats?: readonly ReportFormat<Report>[];
  /** What is wrong with a suite file as a whole. Any problem keeps it from loading. */
  suiteProblems?(suite: SuiteDraft): Iterable<Problem>;
  /** Asked of every check that fails. An excuse makes it unverified, and never a pass. */
  excuse?(spec: CheckSpec, context: CheckContext): Excuse | undefined;
  /** Runs before a model is paid to play a suite. It throws if this machine could not grade the work. */
  beforeLive?(
    suite: Suite,
    host: { settings: RunSettings; plugins: Plugins; say(message: string): void },
  ): Promise<void>;
}
