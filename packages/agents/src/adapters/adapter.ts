import type { AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import type { Launcher } from "../agent-file/traits.ts";

/** One built-in agent. */
export interface Adapter {
  id: string;
  /** How to get the agent, shown when it is missing. */
  installHint: string;
  /** Undefined when it is not installed. Throws InputError when a path that the user gave is no good. */
  locate(search: AgentSearch): Promise<AgentInstall | undefined>;
  driver(install: AgentInstall): Launcher;
}
