import type { Places } from "@dhelix-e2e/fixtures/cassette/cassette";
import { parseCassette } from "@dhelix-e2e/fixtures/cassette/codec";
import type { Exchange, ReplySource } from "@dhelix-e2e/fixtures/gateway/source";
import { liveSource } from "@dhelix-e2e/fixtures/sources/live";
import { ScriptSource } from "@dhelix-e2e/fixtures/sources/script";
import type { AgentDriver } from "../../domain/agent.ts";
import type { ReplySupply } from "../../domain/events.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { StopSwitch } from "../../domain/stop.ts";
import { ImposedStop } from "../../domain/stop.ts";
import type { WorkspaceReader } from "../../domain/tools.ts";
import { liveEndpoint, type Secrets } from "../../domain/upstream.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { directSupply } from "./direct.ts";
import { requiringRecovery, withFaults } from "./faults.ts";
import { replaySupply, replayThen } from "./replay.ts";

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
  readFile?: WorkspaceReader;
  evidence: Evidence;
  stopSwitch: StopSwitch;
}

export function describeSupply({ plan, agent, cassette, upstream }: SessionSpec): ReplySupply {
  if (agent.direct) return { kind: "live", model: plan.model, endpoint: `${agent.id}'s own service` };
  if (cassette) return { kind: "cassette", path: cassette.label, origin: cassette.origin };
  return upstream ? { kind: "live", model: plan.model, endpoint: upstream.url } : { kind: "script" };
}

function scriptSupply({ spec, driver, readFile, places }: SupplyContext): Supply {
  const source = new ScriptSource(spec.suite.script ?? [], driver.tools.encoder(places.workspace, readFile));
  return {
    answer: (generation) => source.answer(generation),
    endTurn(turn, agentProblem) {
      const left = source.stepsLeft(turn);
      if (left === 0 || agentProblem !== undefined || spec.suite.turns[turn]?.local) return;
      throw new ImposedStop(`The agent ended turn ${turn} with ${left} of the script's replies still to come.`);
    },
  };
}

/** New replies, with the suite's faults among them: from the live service if the session has one, else the script. */
export function liveSupply(context: SupplyContext): Supply {
  const { upstream, plan } = context.spec;
  const source = upstream
    ? liveSource(liveEndpoint(upstream, plan.model, context.secrets), context.evidence.redactor, (notice) =>
        context.evidence.emit({ type: "notice", ...notice }),
      )
    : scriptSupply(context);
  return withFaults(source, context);
}

function chooseSupply(context: SupplyContext): Supply {
  const { cassette, upstream, plan, settings } = context.spec;
  if (!cassette) return liveSupply(context);
  const recording = parseCassette(cassette.text, cassette.label);
  if (!upstream) return replaySupply(recording, context);
  return replayThen(recording, liveSupply(context), context, {
    fromTurn: settings.liveFromTurn,
    onDivergence: settings.liveOnDivergence,
    onHandover({ reason, ...where }) {
      const live = { model: plan.model, endpoint: upstream.url };
      context.evidence.emit({
        type: "went_live",
        reason: reason === "turn" ? reason : "divergence",
        ...where,
        ...live,
      });
    },
  });
}

export function createSupply(context: SupplyContext): Supply {
  if (context.spec.agent.direct) return directSupply(context.spec);
  return requiringRecovery(chooseSupply(context), context);
}
