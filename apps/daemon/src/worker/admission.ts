import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents";
import { InputError } from "@dhelix-e2e/base";
import {
  type AgentInstall,
  type FrozenRun,
  type Secrets,
  type SessionPlan,
  type SessionSpec,
  secretNames,
  sessionSpec,
  type Upstream,
} from "@dhelix-e2e/core";
import { requireAgentsStart, requireFitMachine, requireToolchains } from "@dhelix-e2e/core/run";
import { requireSandbox } from "@dhelix-e2e/core/toolchains";
import { toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { freeBytes, isWithin } from "@dhelix-e2e/sandbox/workspace";
import { describeSecret, findSecrets, fingerprintsOf, unpairedKeys } from "../machine/keys.ts";
import { builtInPlugins } from "../plugins.ts";
import type { Placement, RunHead } from "../queue/contract.ts";
import type { DaemonContext } from "./context.ts";
import { ownHiddenPaths } from "./run-cache.ts";

const MIN_FREE_BYTES = 32 * 1024 * 1024;

/** Why this worker cannot take a session now. The session stays in the queue. */
export class NotHere extends Error {
  /** Without `retryAt`, it is tried again soon. */
  constructor(
    message: string,
    readonly retryAt?: number,
  ) {
    super(message);
  }
}

/** The run's agent is gone, and there is no other worker to leave the session to. */
export class AgentGone extends Error {}

/** The daemon that a run was enqueued to must use the key of that shell; any other worker uses its own. */
function secretsFor(
  { site, keys }: DaemonContext,
  run: FrozenRun,
  spec: SessionSpec,
  head: RunHead,
): Secrets {
  const { runId, upstream } = spec;
  const all = head.placement.secretNames;
  const namesOf = (upstreams: (Upstream | undefined)[], agents: AgentInstall[]): string[] => [
    ...upstreams.flatMap((one) => (one ? secretNames(one) : [])),
    ...agents.flatMap(({ direct }) => direct?.credentials ?? []),
  ];
  // A worker may hold the key of one model or agent and not of another.
  const particular = namesOf(Object.values(run.inputs.upstreams), Object.values(run.inputs.agents));
  const needed = all.filter(
    (name) =>
      !particular.includes(name) ||
      namesOf([upstream, spec.plan.judge?.upstream], [spec.agent]).includes(name),
  );
  const secrets = keys.get(runId) ?? findSecrets(run, all).secrets;
  const isOrigin = site.isOriginOf(head.placement);
  const fingerprints = fingerprintsOf(runId, secrets);
  const lacking = needed.find(
    (name) => !secrets[name] || (isOrigin && fingerprints[name] !== head.fingerprints[name]),
  );
  if (lacking === undefined) return secrets;
  const fix = isOrigin
    ? `run \`dhelix-e2e resume ${runId}\` in a shell that has it`
    : `set it in the environment of ${site.machine}`;
  const key = unpairedKeys(run).get(lacking) ?? describeSecret(lacking);
  throw new NotHere(`needs a key, ${key}: ${fix}`);
}

/** The agent that the run froze: its snapshot, or else an installation that is still of its version. */
async function agentHere(
  { site }: DaemonContext,
  agent: AgentInstall,
  placement: Placement,
): Promise<AgentInstall> {
  const [program = ""] = agent.command;
  const hasProgram = !isAbsolute(program) || existsSync(program);
  const present = agent.readable.filter((path) => existsSync(path));
  const hasSnapshot = placement.snapshots.some((folder) =>
    present.some((path) => isWithin(folder, path)),
  );
  if (hasProgram && hasSnapshot) return { ...agent, readable: present };
  const own = await agentCatalog
    .relocate(agent, { env: process.env, cwd: process.cwd() })
    .catch(() => undefined);
  const isOrigin = site.isOriginOf(placement);
  // An upgrade replaces the reference agent, and the runs that waited for it go on.
  if (own?.version === agent.version || (own && isOrigin && agent.adapter === "reference")) {
    if (isOrigin && hasProgram && present.length === agent.readable.length) return agent;
    // Paths are this machine's; any other word is a setting of the run.
    const isAlike = own.command.length === agent.command.length;
    const command = own.command.map((word, at) =>
      isAlike && !isAbsolute(word) ? (agent.command[at] ?? word) : word,
    );
    return { ...own, command };
  }
  const lack = `needs ${agent.id} ${agent.version}, and ${site.machine} has ${own?.version ?? "none"}`;
  if (site.shared) throw new NotHere(lack);
  throw new AgentGone(
    `The session ${lack}. Put it back and use \`resume --errored\`, or enqueue anew.`,
  );
}

/** A run's paths and toolchains are those of the machine that enqueued it; another worker puts in its own. */
async function localized(
  context: DaemonContext,
  spec: SessionSpec,
  { placement }: RunHead,
): Promise<SessionSpec> {
  const agent = await agentHere(context, spec.agent, placement);
  // Also on the origin, whose installation may have moved.
  const hidden = [...new Set([...spec.settings.hidden, ...ownHiddenPaths(context.site.home)])];
  if (context.site.isOriginOf(placement)) {
    return { ...spec, agent, settings: { ...spec.settings, hidden } };
  }
  const judge = spec.plan.judge && { ...spec.plan.judge, recordTo: undefined };
  const plan = { ...spec.plan, recordTo: undefined, judge };
  const settings = { ...spec.settings, environment: toolchainEnvironment(process.env), hidden };
  return { ...spec, agent, plan, settings };
}

/** The session as this worker would run it. Throws NotHere if it lacks something. */
export async function admit(
  context: DaemonContext,
  run: FrozenRun,
  plan: SessionPlan,
  head: RunHead,
): Promise<{ spec: SessionSpec; secrets: Secrets }> {
  const { store, site } = context;
  const sessions = store.sessionDir(run.manifest.id, "");
  if (freeBytes(existsSync(sessions) ? sessions : site.home) < MIN_FREE_BYTES) {
    throw new NotHere(`the disk of ${site.machine} is full`);
  }
  const spec = await localized(context, sessionSpec(run, plan), head);
  const secrets = secretsFor(context, run, spec, head);
  try {
    await requireSandbox(spec.suite, spec.settings, spec);
    await requireToolchains([spec.suite], spec.settings);
    await requireAgentsStart([spec.suite], [spec.agent], spec.settings);
    await requireFitMachine([plan], [spec.suite], spec.settings, builtInPlugins);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new NotHere(`on ${site.machine}, ${error.message.split("\n")[0]}`);
  }
  return { spec, secrets };
}
