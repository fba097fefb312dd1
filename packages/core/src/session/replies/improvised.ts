import type { ScriptStep } from "@dhelix-e2e/fixtures/actions";
import type { Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { ScriptSource } from "@dhelix-e2e/fixtures/sources/script";
import type { Replies, RepliesContext } from "./replies.ts";

/** Plays the step that a function chooses for each request, side requests too. */
export function improvisedReplies(
  choose: (generation: Generation) => ScriptStep,
  { driver: { tools }, places, readFile }: RepliesContext,
): Replies {
  const encode = tools.encoder(places.workspace, readFile);
  return {
    answer(generation) {
      const step = choose(generation);
      const isWork = !generation.side && !step.refuse;
      const worded = isWork ? tools.rewordTurn?.([step], (path) => readFile?.(path)) : undefined;
      const script = Array.from({ length: generation.turn + 1 }, () => [worded?.[0] ?? step]);
      return new ScriptSource(script, encode).answer({ ...generation, side: false });
    },
  };
}
