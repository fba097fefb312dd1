import type { Places } from "@dhelix-e2e/fixtures/cassette/cassette";
import { parseCassette } from "@dhelix-e2e/fixtures/cassette/codec";
import type { Exchange, ReplySource } from "@dhelix-e2e/fixtures/gateway/source";
import { CassettePlayer } from "@dhelix-e2e/fixtures/replay/player";
import { liveSource } from "@dhelix-e2e/fixtures/sources/live";
import { ScriptSource } from "@dhelix-e2e/fixtures/sources/script";
import type { AgentDriver } from "../agent/adapter.ts";
import type { SessionSpec } from "../run/manifest.ts";
import { liveEndpoint, type Secrets } from "../run/upstream.ts";
import type { ReplySupply } from "./events.ts";
import type { Evidence } from "./evidence.ts";
import { SessionStop, type StopSwitch, timeLimitStop } from "./stop.ts";

/** A source of replies that also has a say at turn boundaries. Any method may throw to stop the session. */
export interface Supply extends ReplySource {
  beginTurn?(turn: number, prompt: string): void;
  /** Awaited before the agent sees the end of the reply. */
  afterExchange?(exchange: Exchange): void | Promise<void>;
  /** Called when the agent has ended the turn by itself, well or badly. */
  endTurn?(turn: number, agentProblem: string | undefined): void;
  endSession?(): void;
  close?(): void;
}

export interface SupplyContext {
  spec: SessionSpec;
  secrets: Secrets;
  driver: AgentDriver;
  places: Places & { workspace: string };
  evidence: Evidence;
  stopSwitch: StopSwitch;
}

export function describeSupply({ plan, cassette, upstream }: SessionSpec): ReplySupply {
  if (cassette) return { kind: "cassette", path: cassette.label, origin: cassette.origin };
  return upstream ? { kind: "live", model: plan.model, endpoint: upstream.url } : { kind: "script" };
}

function scriptSupply({ spec, driver, places }: SupplyContext): Supply {
  const source = new ScriptSource(spec.suite.script ?? [], driver.tools.encoder(places.workspace));
  return {
    answer: (generation) => source.answer(generation),
    endTurn(turn, agentProblem) {
      const left = source.stepsLeft(turn);
      if (left === 0 || agentProblem !== undefined || spec.suite.turns[turn]?.local) return;
      throw new SessionStop(
        "failed",
        `The agent ended turn ${turn} with ${left} of the script's replies still to come.`,
      );
    },
  };
}

function replaySupply({ spec, places, evidence, stopSwitch }: SupplyContext, text: string, label: string): Supply {
  const cassette = parseCassette(text, label);
  const player = new CassettePlayer(cassette, {
    places,
    strict: spec.settings.strict,
    onDrift: (finding) => evidence.emit({ type: "drift", ...finding }),
  });
  const strike = cassette.timeLimit;
  const struck = (turn: number): boolean => strike?.turn === turn && player.remaining(turn) === 0;
  const stop = timeLimitStop(strike?.message ?? "");
  let disarm: (() => void) | undefined;
  const armAtEndOf = (turn: number): void => {
    if (struck(turn)) disarm ??= stopSwitch.stopAfter(strike?.afterMs ?? 0, stop);
  };
  return {
    beginTurn(turn, prompt) {
      player.beginTurn(turn, prompt);
      armAtEndOf(turn);
    },
    answer(generation) {
      if (struck(generation.turn)) throw stop;
      const answer = player.answer(generation);
      armAtEndOf(generation.turn);
      return answer;
    },
    endTurn(turn) {
      player.endTurn(turn);
      if (struck(turn)) throw stop;
    },
    endSession: () => player.endSession(),
    close: () => disarm?.(),
  };
}

export function createSupply(context: SupplyContext): Supply {
  const { cassette, upstream, plan } = context.spec;
  if (cassette) return replaySupply(context, cassette.text, cassette.label);
  if (upstream) return liveSource(liveEndpoint(upstream, plan.model, context.secrets), context.evidence.redactor);
  return scriptSupply(context);
}
