import { ScriptSource } from "@dhelix-e2e/fixtures/sources/script";
import { ImposedStop } from "../../domain/stop.ts";
import type { Replies, RepliesContext } from "./replies.ts";

export function scriptedReplies({ spec, driver, readFile, places }: RepliesContext): Replies {
  const source = new ScriptSource(
    spec.suite.script ?? [],
    driver.tools.encoder(places.workspace, readFile),
  );
  return {
    answer: (generation) => source.answer(generation),
    endTurn(turn, agentProblem) {
      const left = source.stepsLeft(turn);
      if (left === 0 || agentProblem !== undefined || spec.suite.turns[turn]?.local) return;
      throw new ImposedStop(
        `The agent ended turn ${turn} with ${left} of the script's replies still to come.`,
      );
    },
  };
}
