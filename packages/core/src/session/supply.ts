import type { Places } from "@dhelix-e2e/fixtures/cassette/cassette";
import { parseCassette } from "@dhelix-e2e/fixtures/cassette/codec";
import type { Exchange, ReplySource } from "@dhelix-e2e/fixtures/gateway/source";
import { liveSource } from "@dhelix-e2e/fixtures/sources/live";
import { ScriptSource } from "@dhelix-e2e/fixtures/sources/script";
import type { AgentDriver } from "../agent/adapter.ts";
import type { SessionSpec } from "../run/manifest.ts";
import { liveEndpoint, type Secrets } from "../run/upstream.ts";
import type { ReplySupply } from "./events.ts";
import type { Evidence } from "./evidence.ts";
import { replaySupply } from "./replay-supply.ts";
import { SessionStop, type StopSwitch } from "./stop.ts";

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

export function createSupply(context: SupplyContext): Supply {
  const { cassette, upstream, plan } = context.spec;
  if (cassette) return replaySupply(parseCassette(cassette.text, cassette.label), context);
  if (upstream) return liveSource(liveEndpoint(upstream, plan.model, context.secrets), context.evidence.redactor);
  return scriptSupply(context);
}
