import type { Dialect } from "@dhelix-e2e/fixtures";
import type { Places } from "@dhelix-e2e/fixtures/cassette";
import type { Exchange, ReplySource } from "@dhelix-e2e/fixtures/gateway";
import type { BackgroundWaits, Finding } from "@dhelix-e2e/fixtures/replay";
import type { AgentDriver } from "../../domain/agent.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { Ledger } from "../../domain/spend.ts";
import type { SessionStop, StopSwitch } from "../../domain/stop.ts";
import type { WorkspaceReader } from "../../domain/tools.ts";
import type { Secrets } from "../../domain/upstream.ts";
import type { Evidence } from "../evidence/evidence.ts";
import type { Journal } from "./journal.ts";

/** What a source of replies knows of a turn that the agent has ended. These are facts, which `judgeTurn` weighs. */
export interface Leftovers {
  /** The script's replies that the agent never asked for. */
  stepsLeft?: number;
  /** Why it could not have asked for them. */
  unplayable?: string;
  /** What the suite needs, and the agent has turned out to lack. */
  lack?: string;
  /** The first recorded exchange that the agent never asked for. */
  unplayed?: Finding;
  /** What stopped the recorded session, or an earlier attempt, at this point. */
  recordedStop?: SessionStop;
}

/**
 * A source of replies that also hears of turns. Any method but `endTurn` may throw to stop the session.
 * It is a plain object, so a layer spreads the one inside it, and replaces the methods that it has a part in.
 */
export interface Replies extends ReplySource {
  beginTurn?(turn: number, prompt: string): void;
  /** Awaited before the agent sees the end of the reply. */
  afterExchange?(exchange: Exchange): void | Promise<void>;
  /** Called when the agent has ended the turn by itself, well or badly. */
  endTurn?(turn: number): Leftovers | undefined;
  /** Called when a turn has been graded. The next waits for it. */
  afterTurn?(turn: number): void | Promise<void>;
  endSession?(): void;
  close?(): void;
}

/** What it takes to ask a model on a session's account. */
export interface Account {
  spec: SessionSpec;
  secrets: Secrets;
  /** Shared by the sessions of a run, so that its budget holds across them. */
  ledger?: Ledger;
}

export interface RepliesContext extends Account {
  driver: AgentDriver;
  evidence: Evidence;
  stopSwitch: StopSwitch;
  attempt?: { journal: Journal };
  /** That of the session's fold. */
  dialect: Dialect;
  places: Places & { workspace: string };
  readFile: WorkspaceReader;
  waits: BackgroundWaits;
}
