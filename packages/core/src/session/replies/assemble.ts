import { parseCassette } from "@dhelix-e2e/fixtures/cassette";
import { liveSource, type ReasoningStore } from "@dhelix-e2e/fixtures/gateway";
import type { ReplySupply } from "../../domain/events.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import { SessionStop } from "../../domain/stop.ts";
import { liveEndpoint, type Upstream } from "../../domain/upstream.ts";
import { withFaults } from "./faults.ts";
import { readJournal } from "./journal.ts";
import { metered } from "./meter.ts";
import { cassetteReplies, cassetteThenLive } from "./replay.ts";
import type { Replies, RepliesContext } from "./replies.ts";
import { Resumption } from "./resumption.ts";
import { ScriptedReplies } from "./scripted.ts";
import { ServiceClock } from "./service-clock.ts";

/** An agent that bypasses the gateway asks it for nothing, so no fault can be put in its way. */
export function directReplies({ agent, suite }: SessionSpec): Replies {
  return {
    beginTurn() {
      if (!suite.turns.some((turn) => turn.faults?.length)) return;
      throw new SessionStop(
        "unverified",
        `${suite.id} injects faults at the gateway, which ${agent.id} bypasses.`,
      );
    },
    answer() {
      throw new Error(`${agent.id} was not expected to use the gateway.`);
    },
  };
}

export interface AssembledReplies {
  replies: Replies;
  /** Present when the session keeps a journal. */
  resumption?: Resumption;
  /** Present when a live service answers. */
  serviceClock?: ServiceClock;
}

/**
 * Puts a session's replies together, from the inside out. A request passes the layers in the opposite order:
 * meter, journal, cassette, faults, and at last the model or the script.
 */
export function assembleReplies(context: RepliesContext): AssembledReplies {
  const { spec, journal } = context;
  const { cassette, upstream } = spec;
  if (spec.agent.direct) return { replies: directReplies(spec) };

  const serviceClock = new ServiceClock(context.stopSwitch);
  const reasoning: ReasoningStore = {
    earlier: readJournal(journal?.earlier ?? []).reasoning,
    keep: (calls) => resumption?.keepReasoning(calls),
  };
  let replies: Replies = upstream
    ? serviceClock.watching(liveReplies(upstream, context, reasoning))
    : new ScriptedReplies(context);
  replies = withFaults(replies, context);
  if (cassette) {
    // A cassette already holds the faults that struck its session.
    const recording = parseCassette(context.evidence.redactor.mask(cassette.text), cassette.label);
    replies = upstream
      ? cassetteThenLive(recording, replies, context)
      : cassetteReplies(recording, context);
  }

  // Only live replies cost anything, so a script or a cassette needs no meter, and just starts again after a crash.
  if (!upstream) return { replies };
  const resumption: Resumption | undefined = journal && new Resumption(replies, context, journal);
  return { replies: metered(resumption ?? replies, context), resumption, serviceClock };
}

function liveReplies(
  upstream: Upstream,
  { spec, secrets, evidence }: RepliesContext,
  reasoning: ReasoningStore,
): Replies {
  const endpoint = liveEndpoint(upstream, spec.plan.model, secrets);
  return liveSource(
    endpoint,
    evidence.redactor,
    (notice) => evidence.emit({ type: "notice", ...notice }),
    reasoning,
  );
}

export function describeSupply({ plan, agent, cassette, upstream }: SessionSpec): ReplySupply {
  if (agent.direct) {
    return { kind: "live", model: plan.model, endpoint: `${agent.id}'s own service` };
  }
  if (cassette) return { kind: "cassette", path: cassette.label, origin: cassette.origin };
  return upstream
    ? { kind: "live", model: plan.model, endpoint: upstream.url }
    : { kind: "script" };
}
