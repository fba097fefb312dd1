/** How a tool's result tells of its failure, where neither the agent's events nor the wire's flag do. */

import { remembered } from "@dhelix-e2e/base";
import type { ToolResultItem } from "@dhelix-e2e/fixtures";

/** The exact forms of known agents. Calibration finds those of any other. */
const KNOWN_FAILURES = [
  // dhelix, OpenCode and the reference agent
  /^Error/,
  // Claude Code, Codex, Gemini CLI and Qwen Code
  /^Exit (?:code:?|Code:) -?[1-9]\d*$/m,
  // Codex and pi
  /^(?:Process|Command) exited with code -?[1-9]\d*$/m,
  // mini-swe-agent
  /^\s*(?:<returncode>|\{\s*"returncode":)\s*-?[1-9]/,
];

/** Cassettes and runs that hold no calibration have their outcomes from these, and a replay must come to the same. */
const UNCALIBRATED_FAILURES = [
  /^Error/,
  /^[[(<]?(?:(?:process|command) )?exit(?:ed with(?: exit)?)?[ _](?:code|status)[:=]? ?-?[1-9]\d*[\])>.]?$/im,
  /^\s*(?:<|\{\s*")(?:return_?code|exit_?code|exit_?status)(?:>|":)\s*-?[1-9]/i,
];

export type OutcomeReader = (result: ToolResultItem) => boolean;

const readerOf = (forms: readonly RegExp[]): OutcomeReader =>
  remembered(({ failed, text }: ToolResultItem) => failed ?? forms.some((form) => form.test(text)));

export const failedInKnownForm = readerOf(KNOWN_FAILURES);
export const failedUncalibrated = readerOf(UNCALIBRATED_FAILURES);
