import type { ModelRequest } from "@dhelix-e2e/fixtures/conversation";
import type { Answer, Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { SimulatedProvider } from "@dhelix-e2e/fixtures/sources/provider";
import { ScriptSource, UnplayableScript } from "@dhelix-e2e/fixtures/sources/script";
import { ImposedStop, notApplicable } from "../../domain/stop.ts";
import type { Replies, RepliesContext } from "./replies.ts";

/** Without a tool of its own, a script would do the work through the shell, and test nothing of the agent. */
function requireOwnTools({ spec, driver }: RepliesContext, { tools }: ModelRequest): void {
  const actions = tools.flatMap(({ name }) =>
    driver.tools.interpret({ kind: "tool_call", id: "", name, arguments: "{}" }),
  );
  const lacking = spec.suite.needs?.find((need) => !actions.some(({ kind }) => kind === need));
  if (lacking) throw notApplicable(`the agent offers no ${lacking} tool that a script can call`);
}

/** The simulated provider is never at fault: what it refuses, the agent sent. */
function requireNotRefused({ evidence }: RepliesContext, turn: number): void {
  const last = evidence.summary.turns[turn]?.exchanges.findLast(({ side }) => !side);
  if (last?.error === undefined || last.origin !== "script") return;
  throw new ImposedStop(`Turn ${turn} ended on a request that was refused: ${last.error}`);
}

export function scriptedReplies(context: RepliesContext): Replies {
  const { spec, driver, readFile, places } = context;
  const { suite } = spec;
  const source = new ScriptSource(
    suite.script ?? [],
    driver.tools.encoder(places.workspace, readFile),
    suite.provider && new SimulatedProvider(suite.provider),
  );
  let hasSeenTools = false;

  function play(generation: Generation): Answer {
    if (suite.needs && !hasSeenTools && !generation.side && generation.request.tools.length > 0) {
      hasSeenTools = true;
      requireOwnTools(context, generation.request);
    }
    return source.answer(generation);
  }

  return {
    answer(generation) {
      try {
        return play(generation);
      } catch (error) {
        const isBeyondAgent = error instanceof UnplayableScript && suite.kind === "drill";
        throw isBeyondAgent ? notApplicable(error.message) : error;
      }
    },
    endTurn(turn, agentProblem) {
      if (suite.needs?.length && !hasSeenTools && agentProblem === undefined) {
        throw notApplicable("the agent offers the model no tools");
      }
      const { ends = "normally", local } = suite.turns[turn] ?? {};
      if (ends === "normally" || agentProblem === undefined) requireNotRefused(context, turn);
      const left = source.stepsLeft(turn);
      if (left === 0 || agentProblem !== undefined || local) return;
      const silently = ends === "either" ? ", and did not say why" : "";
      throw new ImposedStop(
        `The agent ended turn ${turn} with ${left} of the script's replies still to come${silently}.`,
      );
    },
  };
}
