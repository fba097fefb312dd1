import { milliseconds } from "@dhelix-e2e/base/input/fields";
import { answerWithFault } from "@dhelix-e2e/fixtures/sources/fault";
import type { ExchangeRecord } from "../../domain/events.ts";
import { faultPositions } from "../../domain/replay-fields.ts";
import { SessionStop } from "../../domain/stop.ts";
import { wasCutShort } from "../../domain/user-actions.ts";
import type { Replies, RepliesContext } from "./replies.ts";
import { wrap } from "./replies.ts";

function mainExchanges({ evidence }: RepliesContext, turn: number): ExchangeRecord[] {
  return evidence.summary.turns[turn]?.exchanges.filter(({ side }) => !side) ?? [];
}

/** Answers with the suite's faults in their places. */
export function withFaults(inner: Replies, context: RepliesContext): Replies {
  const planned = context.spec.suite.turns.map(
    ({ faults = [] }) => new Map(faultPositions(faults)),
  );
  const asked = planned.map(() => 0);
  return wrap(inner, {
    answer(generation) {
      const { turn, side } = generation;
      if (side || !planned[turn]?.size) return inner.answer(generation);
      // Replayed exchanges never come this way, but they count.
      const position = Math.max(asked[turn] ?? 0, mainExchanges(context, turn).length);
      asked[turn] = position + 1;
      const fault = planned[turn].get(position);
      if (!fault) return inner.answer(generation);
      return answerWithFault(
        { type: fault.type, waitMs: milliseconds(fault.retryAfter ?? fault.for) },
        generation,
      );
    },
  });
}

/** Fails a turn that ends on an injected fault, unless it may end in an error and the agent reported one. */
export function requiringRecovery(inner: Replies, context: RepliesContext): Replies {
  return wrap(inner, {
    endTurn(turn, agentProblem) {
      const exchanges = mainExchanges(context, turn);
      const { faults = [], ends = "normally" } = context.spec.suite.turns[turn] ?? {};
      const planned = new Map(faultPositions(faults));
      const gaveUpOpenly = ends !== "normally" && agentProblem !== undefined;
      const endedOnFault = exchanges.at(-1)?.origin === "fault";
      if (endedOnFault && !gaveUpOpenly && !wasCutShort(context.evidence.summary.turns[turn])) {
        const fault = planned.get(exchanges.length - 1)?.type ?? "fault";
        const silently = ends === "normally" ? "" : ", and did not say so";
        throw new SessionStop(
          "failed",
          `The agent did not recover from the injected ${fault} in turn ${turn}${silently}.`,
        );
      }
      inner.endTurn?.(turn, agentProblem);
      const struck = exchanges.filter(({ origin }) => origin === "fault").length;
      if (struck >= planned.size || agentProblem !== undefined) return;
      const message = `Only ${struck} of the ${planned.size} faults of turn ${turn} struck. Move them earlier, or record again.`;
      context.evidence.emit({ type: "notice", level: "warning", message });
    },
  });
}
