import type { Answer, Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { SimulatedProvider } from "@dhelix-e2e/fixtures/sources/provider";
import { ScriptSource, UnplayableScript } from "@dhelix-e2e/fixtures/sources/script";
import { ImposedStop, notApplicable } from "../../domain/stop.ts";
import { Needs } from "./needs.ts";
import type { Replies, RepliesContext } from "./replies.ts";
import { noToolsOffered, ScriptFit } from "./script-fit.ts";

export function scriptedReplies(context: RepliesContext): Replies {
  const { spec, driver, readFile, places } = context;
  const { suite } = spec;
  const source = new ScriptSource(
    suite.script ?? [],
    driver.tools.encoder(places.workspace, readFile),
    suite.provider && new SimulatedProvider(suite.provider, context.dialect?.summaryTags),
  );
  const fit = new ScriptFit();
  const needs = new Needs(context);
  let wasRefused = false;

  function play(generation: Generation): Answer {
    needs.request(generation);
    const { turn } = generation;
    // After an empty reply, any agent may ask for an answer or a call.
    const endsEmpty = suite.script?.[turn]?.at(-1)?.say === "";
    const isOver = source.stepsLeft(turn) === 0 && !endsEmpty;
    fit.noteRequest(generation, isOver, suite.turns[turn]?.prompt ?? "");
    const answer = source.answer(generation);
    if (!generation.side) wasRefused = answer.response.status === 400;
    return answer;
  }

  /** A drill that cannot be put in the agent's words does not apply to it. Any other suite is wrongly set up. */
  function asSetUpError(error: unknown): unknown {
    const isBeyondAgent = error instanceof UnplayableScript && suite.kind === "drill";
    return isBeyondAgent ? notApplicable(error.message) : error;
  }

  function ifPlayable<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      throw asSetUpError(error);
    }
  }

  return {
    beginTurn(turn) {
      fit.beginTurn();
      const steps = suite.script?.[turn] ?? [];
      const read = (path: string): string | undefined => readFile?.(path);
      const worded = ifPlayable(() => driver.tools.rewordTurn?.(steps, read) ?? steps);
      if (worded !== steps) source.recast(turn, worded);
    },
    answer: (generation) => ifPlayable(() => play(generation)),
    endTurn(turn, agentProblem) {
      if (agentProblem === undefined) needs.turnCompleted();
      const { ends, local } = suite.turns[turn] ?? {};
      const left = source.stepsLeft(turn);
      if (left === 0 || agentProblem !== undefined || local) return;
      // Such an agent's requests were taken for side requests. The first turn that needs a tool says so.
      const firstWithCalls =
        suite.script?.findIndex((steps) => steps.some(({ actions }) => actions.length > 0)) ?? -1;
      if (fit.lacksTools && turn < firstWithCalls) return;
      if (fit.lacksTools && turn === firstWithCalls) throw asSetUpError(noToolsOffered());
      const silently = ends === "either" ? ", and did not say why" : "";
      const refusal = wasRefused ? " The service had refused its last request." : "";
      throw new ImposedStop(
        `The agent ended turn ${turn} with ${left} of the script's replies still to come${silently}.${refusal}`,
      );
    },
  };
}
