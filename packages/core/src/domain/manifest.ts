import type { ScriptStep } from "@dhelix-e2e/fixtures";
import type { CassetteOrigin } from "@dhelix-e2e/fixtures/cassette";
import type { Generation } from "@dhelix-e2e/fixtures/gateway";
import type { WireResponse } from "@dhelix-e2e/fixtures/wire";
import type { PinnedImage, SandboxMode } from "@dhelix-e2e/sandbox";
import type { AgentInstall } from "./agent.ts";
import type { StepChats } from "./harbor-task.ts";
import { withHarnessCheck } from "./harnesses.ts";
import { type Limits, resolveLimits } from "./limits.ts";
import type { Mode } from "./mode.ts";
import type { OptionsWith, RunOptionValues } from "./run-options.ts";
import type { Budget, Price } from "./spend.ts";
import type { DrillInfo, FrozenPlugin, Suite, SuiteKind } from "./suite.ts";
import type { SessionSummary } from "./summary.ts";
import type { Upstream } from "./upstream.ts";

export const RUN_FORMAT_VERSION = 1;
export const MAX_SESSIONS = 10_000;

/** `number` counts from 1. An agent's name may hold a git ref. */
export function sessionId(number: number, suite: string, agent: string): string {
  return `${String(number).padStart(3, "0")}-${suite}-${agent.replace(/[^\w.-]/g, "-")}`;
}

/** An option that is stated again here has a default, and so is always present. */
export interface RunSettings extends Pick<RunOptionValues, OptionsWith<{ stored: true }>> {
  strict: boolean;
  allowUnverified: boolean;
  concurrency: number;
  sandbox: SandboxMode;
  budget?: Budget;
  /** Its session has no time limits, keeps its HOME, and can be reached by a debugger. */
  debug?: boolean;
  /** Where evidence folders and their workspaces are made, if not in the state folder. */
  workdir?: string;
  /** From flags; they outrank each suite's own. */
  limits: Partial<Limits>;
  /** PATH and toolchain variables of the shell that asked for the run. */
  environment: Record<string, string>;
  /** By the reference that a flag or a suite gave. */
  images?: Record<string, PinnedImage>;
  /** What the Dockerfiles of tasks are built on, by the name that they give. */
  baseImages?: Record<string, PinnedImage>;
  /** Paths that no agent may see: state, suites, scripts and cassettes. */
  hidden: string[];
  /** The folder that also receives the reports and evidence. */
  out?: string;
}

/** The flag outranks the suite. A Harbor task makes an image of its own. */
export const imageFor = (
  suite: { image?: string; kind?: SuiteKind },
  settings: { image?: string },
): string | undefined => (suite.kind === "harbor" ? undefined : (settings.image ?? suite.image));

export interface JudgePlan {
  model: string;
  price?: Price;
  /** Absent in replay, which never reaches a live endpoint. */
  upstream?: Upstream;
  /** A key of the run's `cassettes`, if it was ever recorded. */
  cassette?: string;
  recordTo?: string;
}

export interface SessionPlan {
  /** Unique in its run, and safe as a folder name. */
  id: string;
  suite: string;
  /** Tells `compare` whether two runs had the same suite. */
  suiteDigest?: string;
  kind: SuiteKind;
  drill?: DrillInfo;
  /** Its suite is marked as a known failure. */
  mayFail?: true;
  totalTurns: number;
  /** For a Harbor task of several steps. */
  stepChats?: StepChats;
  agent: string;
  agentVersion: string;
  /** The digest of the image that it runs in. */
  image?: string;
  model: string;
  mode: Mode;
  /** From 0. */
  repeat: number;
  /** A key of the run's `cassettes`. */
  cassette?: string;
  recordTo?: string;
  /** The protocol of its live endpoint. */
  upstreamType?: Upstream["type"];
  /** The id of that service, if it is a known one. */
  service?: string;
  judge?: JudgePlan;
  /** Absent when the user has set none, and the model is not listed. */
  price?: Price;
  /** Command lines that run this session again, and that record it anew. */
  reproduce: string;
  rerecord?: string;
}

export interface FrozenCassette {
  /** How the user knows it: a relative path, or a shipped recording's name. */
  label: string;
  origin: CassetteOrigin;
  text: string;
}

/** How a run was asked for on the command line, so that `--failed` can ask again. */
export interface Asked {
  command: "run" | "audit";
  cwd: string;
  /** The flags that bear on a verdict, without their secrets. */
  options: RunOptionValues;
}

/** The agent as it is at one git ref. */
export interface AgentVersion {
  /** Its name in the sessions, and its key among the run's agents. */
  agent: string;
  /** `.` for the user's checkout, which may differ from its commit. */
  ref: string;
  commit: string;
  /** Where it was checked out and built. */
  folder: string;
}

/** What was asked for. It is small, and is all that status, tail and reports need beside the events. */
export interface RunManifest {
  formatVersion: number;
  id: string;
  createdAt: string;
  /** The user's name for it, which other runs may have too. */
  label?: string;
  /** The run whose evidence this one grades again. */
  regradedFrom?: string;
  asked?: Asked;
  /** How often sessions were added or the budget was changed. */
  revision?: number;
  /** For an audit of every law: what its cases were drawn with. */
  search?: { depth: "quick" | "default" | "deep"; seed: number };
  /** Each of them is compared with the first. */
  versions?: AgentVersion[];
  /** How many sessions left the run, because its comparison was decided before their turn. */
  skipped?: number;
  settings: RunSettings;
  sessions: SessionPlan[];
  /** Those that `--agent all` did not find. They do not count. */
  missingAgents: string[];
}

export const comparesVersions = ({ versions = [] }: RunManifest): boolean => versions.length > 1;

export function withoutSessions(
  manifest: RunManifest,
  isSkipped: (sessionId: string) => boolean,
): RunManifest {
  const sessions = manifest.sessions.filter(({ id }) => !isSkipped(id));
  const skipped = (manifest.skipped ?? 0) + manifest.sessions.length - sessions.length;
  return { ...manifest, sessions, skipped, revision: (manifest.revision ?? 0) + 1 };
}

/** Everything that the sessions need, frozen when the run was made. It is JSON, and holds no secret. */
export interface RunInputs {
  formatVersion: number;
  suites: Record<string, Suite>;
  agents: Record<string, AgentInstall>;
  /** By model. */
  upstreams: Record<string, Upstream>;
  cassettes: Record<string, FrozenCassette>;
  /** They apply to every suite, beside its own. */
  plugins?: FrozenPlugin[];
  /** What `resume` must find again. */
  secretNames?: string[];
}

export interface FrozenRun {
  manifest: RunManifest;
  inputs: RunInputs;
}

/** A run as far as it has got: one summary for each of its manifest's sessions, in order. */
export interface RunState {
  manifest: RunManifest;
  summaries: SessionSummary[];
}

/** A step, or a response that is sent as it is. */
export type Improvised = ScriptStep | WireResponse;

export interface SessionSpec {
  runId: string;
  plan: SessionPlan;
  settings: RunSettings;
  limits: Limits;
  suite: Suite;
  agent: AgentInstall;
  upstream?: Upstream;
  cassette?: FrozenCassette;
  judgeCassette?: FrozenCassette;
  /** For a trial: chooses each reply on seeing its request, in place of the suite's script. */
  improvise?(generation: Generation): Improvised | Promise<Improvised>;
}

/**
 * A replay knows of its agent what the recording did. Calibration saw the tools that the agent offers to a script, and
 * it may offer none to a live model of another name.
 */
function agentFor(
  agent: AgentInstall,
  { cassette, upstream }: Pick<SessionSpec, "cassette" | "upstream">,
): AgentInstall {
  const known = cassette ? cassette.origin.calibration : agent.calibration;
  return { ...agent, calibration: known && upstream ? { ...known, usesTools: undefined } : known };
}

export function sessionSpec({ manifest, inputs }: FrozenRun, plan: SessionPlan): SessionSpec {
  const suite = inputs.suites[plan.suite];
  const agent = inputs.agents[plan.agent];
  const upstream = plan.mode === "scripted" ? undefined : inputs.upstreams[plan.model];
  const cassette = inputs.cassettes[plan.cassette ?? ""];
  const supplied = { live: upstream ?? agent?.direct, replay: cassette, scripted: suite?.script }[
    plan.mode
  ];
  // A task that is left out needs no replies, and only its session can tell that it is.
  if (!suite || !agent || (!supplied && suite.kind !== "harbor")) {
    throw new Error(`Run ${manifest.id} lacks the inputs of session ${plan.id}.`);
  }
  const { settings } = manifest;
  const plugins = [...(inputs.plugins ?? []), ...(suite.plugins ?? [])];
  return {
    runId: manifest.id,
    plan,
    settings,
    limits: resolveLimits(suite.limits, settings.limits),
    suite: withHarnessCheck({ ...suite, plugins }, agent),
    agent: agentFor(agent, { cassette, upstream }),
    upstream,
    cassette,
    judgeCassette: inputs.cassettes[plan.judge?.cassette ?? ""],
  };
}
