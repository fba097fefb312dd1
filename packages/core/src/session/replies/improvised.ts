import { type Generation, ScriptSource } from "@dhelix-e2e/fixtures/gateway";
import type { Improvised } from "../../domain/manifest.ts";
import type { Replies, RepliesContext } from "./replies.ts";

/** Plays the step that a function chooses for each request, side requests too. */
export function improvisedReplies(
  choose: (generation: Generation) => Improvised | Promise<Improvised>,
  { driver: { tools }, places, readFile }: RepliesContext,
): Replies {
  const encode = tools.encoder(places.workspace, readFile);
  return {
    async answer(generation) {
      const step = await choose(generation);
      if (!("actions" in step)) return { origin: "script", response: step };
      const worded = generation.side ? [] : tools.rewordTurn?.([step], (path) => readFile?.(path));
      const script = Array.from({ length: generation.turn + 1 }, () => [worded?.[0] ?? step]);
      return new ScriptSource(script, encode).answer({ ...generation, side: false });
    },
  };
}
