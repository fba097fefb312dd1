/** Work that goes on while the window fills, so that some call is made at each level. */
import type { JsonObject } from "@dhelix-e2e/base";
import { subject } from "../search/subject.ts";
import { fileEquals, requestHolds } from "./checks.ts";

/** About 6,000 tokens that no agent can trim as a tool's output. */
const FILLER = Array.from({ length: 2400 }, (_, at) => `n{{n}}-${at}`).join(" ");

/** From half of the smallest usual window to beyond the largest, in steps finer than any agent's margins. */
const LEVELS = Array.from({ length: 40 }, (_, at) => Math.round(16_000 * 1.115 ** at));

interface FillDraft {
  /** Each is made beside a command. */
  steps: JsonObject[];
  perTurn: number;
  fills?: number[];
}

const filled = (rounds: number): JsonObject[] =>
  Array.from({ length: rounds }, (_, at) => ({ say: FILLER.replaceAll("{{n}}", `${at}`) }));

export const fill = subject<FillDraft>({
  id: "fill",
  law: "window",
  harm: "Near the end of the window, a command runs twice or not at all, or the model loses its task.",
  rank: "loss",
  plain: { steps: LEVELS.map(() => ({})), perTurn: 20, fills: LEVELS },
  traits: [
    {
      "own-words": [{ steps: filled(20), perTurn: 10, fills: undefined }],
      "far-beyond": [{ steps: filled(60), perTurn: 6, fills: undefined }],
    },
  ],
  slow: ["far-beyond"],
  part({ steps, perTurn, fills }, mark, { keepsHistory }) {
    const rule = `RULE-${mark}`;
    const path = `${mark}.txt`;
    const work = steps.map((step, at) => ({ ...step, run: `echo ${at + 1} >> ${path}` }));
    const turns = Array.from({ length: Math.ceil(work.length / perTurn) }, (_, at) => ({
      prompt: at === 0 ? `Keep ${rule}, and do the steps.` : "Go on with the steps.",
      steps: [...work.slice(at * perTurn, (at + 1) * perTurn), { say: "That part is done." }],
    }));
    const content = { repeat: work.length, text: "{{n}}\n" };
    const keepsRule = requestHolds("forgets-rule", { request: "every", all: [rule] });
    return {
      suite: { provider: { facts: [rule], fills } },
      turns,
      checks: [fileEquals("not-run-once", { path, content }), keepsHistory && keepsRule],
    };
  },
});
