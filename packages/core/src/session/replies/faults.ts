import { setTimeout as delay } from "node:timers/promises";
import { milliseconds } from "@dhelix-e2e/base/input";
import { isTurnsOwn, type ModelRequest, type ScriptStep } from "@dhelix-e2e/fixtures";
import { type Generation, respondWith } from "@dhelix-e2e/fixtures/gateway";
import { type FaultSpec, faultPositions } from "../../domain/replay-fields.ts";
import { momentOf } from "../../domain/user-actions.ts";
import type { Replies, RepliesContext } from "./replies.ts";

const DEFAULT_RETRY_AFTER_MS = 1000;

/** The reply during which the user will interrupt or kill the agent. */
const HELD_REPLY: ScriptStep = { say: "I will begin by looking at", actions: [], finish: "held" };

/** A step that answers in the model's place. A held one may drop its connection after a time. */
type Planted = ScriptStep & { dropAfterMs?: number };

/** A suite's fault, as a step of a script. */
function stepFor(fault: FaultSpec, { tools }: ModelRequest): Planted {
  switch (fault.type) {
    case "rate_limit": {
      const message = "Injected fault: too many requests.";
      const retryAfterMs = milliseconds(fault.retryAfter) ?? DEFAULT_RETRY_AFTER_MS;
      return { actions: [], refuse: { status: 429, message, retryAfterMs } };
    }
    case "server_error":
      return {
        actions: [],
        refuse: { status: 500, message: "Injected fault: the server failed." },
      };
    case "cut_stream":
      return { actions: [], say: "Let me", finish: "incomplete" };
    case "stall":
      return { actions: [], finish: "held", dropAfterMs: milliseconds(fault.for) };
    case "malformed_arguments": {
      const needsArguments = tools.find(
        ({ parameters }) => Array.isArray(parameters?.required) && parameters.required.length > 0,
      );
      const name = (needsArguments ?? tools[0])?.name ?? "unknown_tool";
      return { actions: [{ verb: "call", name, arguments: '{"unfinished": "' }] };
    }
    case "empty_reply":
      return { actions: [] };
  }
}

/** Answers with the suite's faults in their places, and holds a reply for its user. No model is asked for those. */
export function withFaults(inner: Replies, { spec, evidence }: RepliesContext): Replies {
  const turns = spec.suite.turns.map((turn) => ({
    faults: new Map(faultPositions(turn.faults ?? [])),
    moment: momentOf(turn),
    asked: 0,
    wasHeld: false,
  }));

  function plantedStep(generation: Generation): Planted | undefined {
    const turn = turns[generation.turn];
    if (!turn || generation.side) return undefined;
    // Replayed exchanges never come this way, but they count.
    const earlier = evidence.summary.turns[generation.turn]?.exchanges ?? [];
    if (turn.moment?.during === "reply" && isTurnsOwn(generation) && !turn.wasHeld) {
      turn.wasHeld = earlier.filter(isTurnsOwn).length === (turn.moment.at ?? 0);
      return turn.wasHeld ? HELD_REPLY : undefined;
    }
    const position = Math.max(turn.asked, earlier.filter(({ side }) => !side).length);
    turn.asked = position + 1;
    const fault = turn.faults.get(position);
    return fault && stepFor(fault, generation.request);
  }

  return {
    ...inner,
    async answer(generation) {
      const step = plantedStep(generation);
      if (!step) return inner.answer(generation);
      const response = respondWith(step, generation);
      const { signal } = generation;
      const drops =
        step.dropAfterMs !== undefined &&
        (await delay(step.dropAfterMs, true, { signal }).catch(() => false));
      return { origin: "fault", response: drops ? { ...response, ending: "cut" } : response };
    },
  };
}
