import type { FolderView } from "@dhelix-e2e/sandbox/workspace";
import type { AgentDriver } from "../domain/agent.ts";
import type { SessionEvent } from "../domain/events.ts";
import type { Score } from "../domain/harbor-task.ts";
import type { SessionStop, StopSwitch } from "../domain/stop.ts";
import type { Plugins } from "../plugins/plugins.ts";
import type { Evidence } from "./evidence/evidence.ts";
import type { Recorder } from "./evidence/recorder.ts";
import type { Journal } from "./replies/journal.ts";
import type { Account } from "./replies/replies.ts";
import type { Resumption } from "./replies/resumption.ts";
import type { ResourceWatch } from "./resource-watch.ts";
import type { TurnSource } from "./turn-source.ts";

export interface SessionOptions extends Account {
  driver: AgentDriver;
  /** The built-in ones. The session loads those of its suite for itself. */
  plugins: Plugins;
  /** A new folder for the evidence. */
  dir: string;
  /** Aborting cancels the session. The reason may be a SessionStop. */
  signal: AbortSignal;
  /** Gives the turns, for a suite that has none yet. */
  turnSource?: TurnSource;
  onEvent?(event: SessionEvent): void;
  /** Hears of trouble that cannot go in the event log, which may have ended. */
  warn(message: string): void;
  /** With `--debug`, hears each line of the agent's stderr, and where its HOME and its ports are. */
  onDebug?(line: string): void;
  /** For a host that can resume the session, should this attempt be cut short. */
  attempt?: {
    journal: Journal;
    resumed: boolean;
    worker?: string;
    /** Hears that the service is down. To wait for it, the host aborts with an Abandonment before this resolves. */
    onOutage?(message: string): Promise<void>;
  };
}

/** A session under way. Its parts take this, in place of lists of their own. */
export interface Session extends SessionOptions {
  token: string;
  evidence: Evidence;
  recorder: Recorder;
  stopSwitch: StopSwitch;
  workspace?: FolderView;
  resumption?: Resumption;
  watch?: ResourceWatch;
  score?: Score;
  /** What `judgeTurn` made of the turn that stopped the session. */
  turnStop?: SessionStop;
  /** Why the session's cassette could not be written. */
  recordingStop?: SessionStop;
}
