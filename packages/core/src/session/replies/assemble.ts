import { parseCassette } from "@dhelix-e2e/fixtures/cassette";
import { LiveSource } from "@dhelix-e2e/fixtures/gateway";
import type { ReplySupply } from "../../domain/events.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import { SessionStop } from "../../domain/stop.ts";
import { liveEndpoint } from "../../domain/upstream.ts";
import { withFaults } from "./faults.ts";
import { metered } from "./meter.ts";
import { cassetteReplies, cassetteThenLive } from "./replay.ts";
import type { Replies, RepliesContext } from "./replies.ts";
import { Resumption } from "./resumption.ts";
import { improvisedReplies, scriptedReplies } from "./scripted.ts";
import { ServiceClock } from "./service-clock.ts";

/** An agent that bypasses the gateway asks it for nothing, so no fault can be put in its way. */
function directReplies({ agent, suite }: SessionSpec): Replies {
  return {
    beginTurn() {
      if (!suite.turns.some((turn) => turn.faults?.length)) return;
      const message = `${suite.id} injects faults at the gateway, which ${agent.id} bypasses.`;
      throw new SessionStop("unverified", message);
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
  const { spec, secrets, evidence, attempt } = context;
  const { cassette, upstream } = spec;
  if (spec.improvise) return { replies: improvisedReplies(spec.improvise, context) };
  if (spec.agent.direct) return { replies: directReplies(spec) };

  // A cassette already holds the faults that struck its session.
  const recording =
    cassette && parseCassette(evidence.redactor.mask(cassette.text), cassette.label);
  // Only live replies cost anything, so a script or a cassette needs no meter, and just starts again after a crash.
  if (!upstream && recording) return { replies: cassetteReplies(recording, context) };
  if (!upstream) return { replies: withFaults(scriptedReplies(context), context) };

  const resumption = attempt && new Resumption(context, attempt.journal);
  const serviceClock = new ServiceClock(context.stopSwitch);
  const model = new LiveSource(
    liveEndpoint(upstream, spec.plan.model, secrets),
    evidence.redactor,
    (notice) => evidence.emit({ type: "notice", ...notice }),
    {
      earlier: resumption?.past.reasoning ?? [],
      keep: (calls) => resumption?.keep({ kind: "reasoning", calls }),
    },
  );
  let replies = withFaults(serviceClock.watching(model), context);
  if (recording) replies = cassetteThenLive(recording, replies, context);
  if (resumption) replies = resumption.over(replies);
  return { replies: metered(replies, context), resumption, serviceClock };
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
