/** The fields of a suite that tune replay. */
import { messageOf } from "@dhelix-e2e/base";
import { nonEmptyText, refusing } from "@dhelix-e2e/base/input";
import * as z from "zod";

/** Why a text cannot be a rule for volatile text, if it cannot. */
export function volatileRuleProblem(pattern: string): string | undefined {
  try {
    return new RegExp(pattern).test("") ? "matches empty text; use + in place of *" : undefined;
  } catch (error) {
    return `is not a regular expression (${messageOf(error)})`;
  }
}

export const replayField = z.strictObject({
  volatile: z
    .array(nonEmptyText.superRefine(refusing(volatileRuleProblem)))
    .optional()
    .describe("Regular expressions for text that may change, as with `--volatile`."),
  flakyTools: z
    .array(nonEmptyText)
    .optional()
    .describe("Tools whose outcome may flip, as with `--flaky-tool`."),
  allowKillByName: z
    .boolean()
    .optional()
    .describe(
      "Without a sandbox, lets a replayed command end processes that it finds by a search, as `pkill` does.",
    ),
});

export type ReplayRules = z.infer<typeof replayField>;
