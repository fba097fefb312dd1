/** Two turns of talk, in which the model says marked texts and calls nothing. */

import type { Calibration } from "@dhelix-e2e/agents/agent-file/traits";
import { contentOf } from "@dhelix-e2e/fixtures/conversation";
import type { Lab, Trial } from "./lab.ts";

const PROMPTS = ["Remember the word marmalade.", "Which word was it?"] as const;
const REPLIES = ["I will remember it, as note 4471.", "It was the one of note 9038."] as const;

export function plainTurns(lab: Lab): Promise<Trial> {
  return lab.play({
    turns: PROMPTS.map((prompt, at) => ({ prompt, steps: [{ say: REPLIES[at], actions: [] }] })),
  });
}

export async function findHabits(lab: Lab): Promise<Calibration> {
  const { exchanges } = await lab.once(plainTurns);
  const later = exchanges.filter(({ turn }) => turn === 1).flatMap(({ request }) => request.items);
  return { keepsHistory: later.some((item) => contentOf(item).includes(PROMPTS[0])) };
}
