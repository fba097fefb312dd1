import { milliseconds } from "@dhelix-e2e/base/input/fields";
import { answerWithFault } from "@dhelix-e2e/fixtures/sources/fault";
import type { ExchangeRecord } from "../../domain/events.ts";
import { faultPositions } from "../../domain/replay-fields.ts";
import { SessionStop } from "../../domain/stop.ts";
import type { Supply, SupplyContext } from "./assemble.ts";

function mainExchanges({ evidence }: SupplyContext, turn: number): ExchangeRecord[] {
  return evidence.summary.turns[turn]?.exchanges.filter(({ side }) => !side) ?? [];
}

/** Answers with the suite's faults in their places. A cassette already holds them, and needs no such wrapper. */
export function withFaults(supply: Supply, context: SupplyContext): Supply {
  const planned = context.spec.suite.turns.map(({ faults = [] }) => new Map(faultPositions(faults)));
  const asked = planned.map(() => 0);
  let usesTools = false;
  return {
    ...supply,
    answer(generation) {
      const { turn, request } = generation;
      usesTools ||= request.tools.length > 0;
      if (!planned[turn]?.size || (usesTools && request.tools.length === 0)) return supply.answer(generation);
      // Replayed exchanges never come this way, but they count.
      const position = Math.max(asked[turn] ?? 0, mainExchanges(context, turn).length);
      asked[turn] = position + 1;
      const fault = planned[turn].get(position);
      if (!fault) return supply.answer(generation);
      return answerWithFault({ type: fault.type, waitMs: milliseconds(fault.retryAfter ?? fault.for) }, generation);
    },
  };
}

/** Fails a turn that ends on an injected fault, even if the agent calls it a success. */
export function requiringRecovery(supply: Supply, context: SupplyContext): Supply {
  return {
    ...supply,
    endTurn(turn, agentProblem) {
      const exchanges = mainExchanges(context, turn);
      const planned = new Map(faultPositions(context.spec.suite.turns[turn]?.faults ?? []));
      const endedOnFault = exchanges.at(-1)?.origin === "fault";
      if (endedOnFault) {
        const fault = planned.get(exchanges.length - 1)?.type ?? "fault";
        throw new SessionStop("failed", `The agent did not recover from the injected ${fault} in turn ${turn}.`);
      }
      supply.endTurn?.(turn, agentProblem);
      const struck = exchanges.filter(({ origin }) => origin === "fault").length;
      if (struck >= planned.size || agentProblem !== undefined) return;
      const message = `Only ${struck} of the ${planned.size} faults of turn ${turn} struck. Move them earlier, or record again.`;
      context.evidence.emit({ type: "notice", level: "warning", message });
    },
  };
}
