import { setTimeout as delay } from "node:timers/promises";
import { remembered } from "@dhelix-e2e/base";
import { milliseconds } from "@dhelix-e2e/base/input";
import { isTurnsOwn, type ModelRequest, type ScriptStep } from "@dhelix-e2e/fixtures";
import { type Generation, respondWith } from "@dhelix-e2e/fixtures/gateway";
import { type FaultSpec, faultAt, targetOf } from "../../domain/faults.ts";
import type { Turn } from "../../domain/suite.ts";
import { momentOf } from "../../domain/user-actions.ts";
import type { Replies, RepliesContext } from "./replies.ts";
import { ifPlayable } from "./scripted.ts";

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
    case undefined:
      return fault.step ?? { actions: [] };
  }
}

/** Answers with the suite's faults in their places, and holds a reply for its user. No model is asked for those. */
export function withFaults(inner: Replies, context: RepliesContext): Replies {
  const { spec, evidence, driver, places, readFile } = context;
  const stateOf = remembered((turn: Turn) => ({
    faults: turn.faults ?? [],
    moment: momentOf(turn),
    asked: { turn: 0, side: 0, subagent: 0 },
    wasHeld: false,
  }));

  function plantedStep(generation: Generation): Planted | undefined {
    const written = spec.suite.turns[generation.turn];
    if (!written) return undefined;
    const turn = stateOf(written);
    // Replayed exchanges never come this way, but they count.
    const earlier = evidence.summary.turns[generation.turn]?.exchanges ?? [];
    if (turn.moment?.during === "reply" && isTurnsOwn(generation) && !turn.wasHeld) {
      turn.wasHeld = earlier.filter(isTurnsOwn).length === (turn.moment.at ?? 0);
      return turn.wasHeld ? HELD_REPLY : undefined;
    }
    if (turn.moment?.during === "side" && generation.side && !turn.wasHeld) {
      turn.wasHeld = true;
      return HELD_REPLY;
    }
    if (turn.faults.length === 0) return undefined;
    const target = targetOf(generation, turn.faults);
    const alike = earlier.filter((one) => targetOf(one, turn.faults) === target);
    const position = Math.max(turn.asked[target], alike.length);
    turn.asked[target] = position + 1;
    const fault = faultAt(turn.faults, target, position);
    // Work in the background goes on counting in the turn that began it.
    const isOver = generation.turn < evidence.summary.turns.length - 1;
    if (isOver && fault?.times === "forever") return undefined;
    return fault && stepFor(fault, generation.request);
  }

  return {
    ...inner,
    async answer(generation) {
      const step = plantedStep(generation);
      if (!step) return inner.answer(generation);
      const response = ifPlayable(spec.suite, () =>
        respondWith(step, generation, (action, offered) =>
          driver.tools.encoder(places.workspace, readFile)(action, offered),
        ),
      );
      const { signal } = generation;
      const drops =
        step.dropAfterMs !== undefined &&
        (await delay(step.dropAfterMs, true, { signal }).catch(() => false));
      return { origin: "fault", response: drops ? { ...response, ending: "cut" } : response };
    },
  };
}
