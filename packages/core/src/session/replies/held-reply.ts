import { isTurnsOwn } from "@dhelix-e2e/fixtures/conversation/entry";
import type { Answer, Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { momentOf, userSteppedIn } from "../../domain/user-actions.ts";
import { type Replies, type RepliesContext, wrap } from "./replies.ts";

const OPENING = "I will begin by looking at";

/** The first words of a reply, and then silence. A request for a whole reply gets only the silence. */
function heldReply({ protocol, request, turn, index }: Generation): Answer {
  const { status, events } = protocol.encodeReply(
    { items: [{ kind: "assistant", text: OPENING }], finish: "incomplete" },
    request,
    `held-${turn}-${index}`,
  );
  if (!events) return { origin: "fault", response: { status: 0, ending: "stall" } };
  const opening = events.findIndex(({ data }) => JSON.stringify(data).includes(OPENING));
  const begun = events.slice(0, opening + 1);
  return { origin: "fault", response: { status, events: begun, ending: "stall" } };
}

/** Holds the reply during which the user will interrupt or kill the agent. No model is asked for it. */
export function withHeldReplies(inner: Replies, { spec, evidence }: RepliesContext): Replies {
  const held = new Set<number>();
  return wrap(inner, {
    answer(generation) {
      const { turn } = generation;
      const moment = momentOf(spec.suite.turns[turn] ?? {});
      if (moment?.during !== "reply" || !isTurnsOwn(generation) || held.has(turn))
        return inner.answer(generation);
      const earlier = evidence.summary.turns[turn]?.exchanges.filter(isTurnsOwn) ?? [];
      if (earlier.length !== (moment.at ?? 0)) return inner.answer(generation);
      held.add(turn);
      return heldReply(generation);
    },
    endTurn(turn, agentProblem) {
      // The rest of a script is not owed once the user has stepped in.
      if (!userSteppedIn(evidence.summary.turns[turn])) inner.endTurn?.(turn, agentProblem);
    },
  });
}
