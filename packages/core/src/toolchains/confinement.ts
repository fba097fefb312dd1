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

export async function confine(suite: Suite, settings: ConfinementSettings): Promise<Confinement> {
  const { environment, hidden } = settings;
  const wanted: NetworkMode =
    settings.network ?? suite.network ?? (suite.kind === "stack" ? "isolated" : "host");
  const choice = await chooseSandbox(settings.sandbox, environment.PATH, wanted);
  const { kind, warning, network } = choice;
  return {
    kind,
    network,
    warning,
    needsHostLock: wanted === "isolated" && network === "host",
    create: (folders, readable = []) =>
      choice.create({ folders, environment, hidden, readable, network }),
  };
}
