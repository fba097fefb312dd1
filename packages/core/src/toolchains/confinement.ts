import type { AgentInstall } from "../domain/agent.ts";
import type { RunSettings } from "../domain/manifest.ts";
import type { Suite } from "../domain/suite.ts";
import { chooseSandbox } from "../sandbox/choose.ts";
import type { Folders, NetworkMode, Sandbox, SandboxKind } from "../sandbox/sandbox.ts";

/** How one session's agent and checks are kept apart from the machine and from other sessions. */
export interface Confinement {
  kind: SandboxKind;
  network: NetworkMode;
  warning?: string;
  /** The suite wants ports of its own and cannot have them, so it must not run beside another like it. */
  needsHostLock: boolean;
  /** `readable` is for the agent; a check's sandbox has none. */
  create(folders: Folders, readable?: readonly string[]): Promise<Sandbox>;
}

export type ConfinementSettings = Pick<
  RunSettings,
  "sandbox" | "network" | "environment" | "hidden"
>;

function defaultNetwork(suite: Suite, agent: AgentInstall | undefined): NetworkMode {
  if (suite.kind === "stack") return "isolated";
  // It must reach its vendor, and may know nothing of proxies.
  return agent?.direct ? "host" : "bridged";
}

export async function confine(
  suite: Suite,
  settings: ConfinementSettings,
  agent?: AgentInstall,
): Promise<Confinement> {
  const { environment, hidden } = settings;
  const wanted = settings.network ?? suite.network ?? defaultNetwork(suite, agent);
  const choice = await chooseSandbox(settings.sandbox, environment.PATH, wanted);
  const { kind, warning, network } = choice;
  return {
    kind,
    network,
    warning,
    needsHostLock: wanted === "isolated" && network === "host",
    create: (folders, readable = []) => choice.create({ folders, environment, hidden, readable }),
  };
}
