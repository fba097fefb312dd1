import type { AgentContext, AgentInstall, AgentSearch, Feature, Means } from "@dhelix-e2e/core";
import type { WireId } from "@dhelix-e2e/fixtures/wire";
import type { Launcher } from "../agent-file/traits.ts";
import type { OutputProtocol } from "../drivers/output.ts";
import { perTurnConversation } from "../drivers/per-turn.ts";
import { switchOn } from "../features/switch-on.ts";
import { sessionValues } from "../launch/environment.ts";
import { harnessFor } from "../launch/harnesses.ts";
import { BUILT_IN_FEATURES } from "./features.ts";

interface Setup {
  /** A function gives each turn a process of its own. */
  args: string[] | ((prompt: string, conversationId: string | undefined) => string[]);
  env?: Record<string, string>;
  /** By path below HOME. */
  files?: Feature["home"];
}

/** One built-in agent. */
export interface Adapter {
  id: string;
  /** How to get the agent, shown when it is missing. */
  installHint: string;
  /** Undefined when it is not installed. Throws InputError when a path that the user gave is no good. */
  locate(search: AgentSearch): Promise<AgentInstall | undefined>;
  output: OutputProtocol;
  /** Unless a harness fixes another. */
  wire: WireId;
  instructionFile: string;
  /** `failure.tool` of an agent file. */
  failure?: string;
  /** What a user can do to it. With `permission`, its `setup` must heed `userWill`. */
  means?: readonly Means[];
  /** What differs in an older release. */
  inRelease?(install: AgentInstall): Partial<Pick<Adapter, "output" | "means">>;
  setup(
    context: AgentContext,
    choices: { wire: WireId; websocket: boolean; isHarness: boolean; install: AgentInstall },
  ): Setup;
}

/** The fields of an install that name it, and select it again. */
export function named(
  id: string,
  path?: string,
): Pick<AgentInstall, "id" | "adapter" | "selector"> {
  const selector = ["--agent", id, ...(path === undefined ? [] : ["--agent-path", path])];
  return { id, adapter: id, selector };
}

/** An install whose version is unknown counts as new. */
export function isOlderThan({ version }: AgentInstall, release: string): boolean {
  const own = /^\d+\.\d+\.\d+/.exec(version)?.[0];
  return own !== undefined && own.localeCompare(release, "en", { numeric: true }) < 0;
}

export function builtInLauncher(adapter: Adapter, install: AgentInstall): Launcher {
  const { output, instructionFile, failure, means } = {
    ...adapter,
    ...adapter.inRelease?.(install),
  };
  const { features, tools, ...traits } = BUILT_IN_FEATURES[adapter.id] ?? {};
  const harness = harnessFor(install.id);
  const wire = harness?.wire ?? adapter.wire;
  const websocket = harness?.transport === "websocket";
  const choices = { wire, websocket, isHarness: !!harness, install };
  // The history of an agent that bypasses the gateway cannot be seen.
  const keepsHistory = !install.direct || undefined;
  return {
    wire,
    means,
    output: output.id,
    traits: { instructionFile, failure: { tool: failure }, keepsHistory, ...traits },
    features,
    tools,
    start(context, agent) {
      const { args, env: own, files } = adapter.setup(context, choices);
      const command = install.command.map(context.sandbox.pathInside);
      const switched = switchOn(context, agent, { env: own, home: files }, sessionValues(context));
      const env = { ...switched.env, ...context.credentials };
      if (typeof args === "function") {
        return perTurnConversation(context, output, (prompt, id) => ({
          command: [...command, ...switched.command(args(prompt, id))],
          env,
        }));
      }
      if (!output.hold) throw new Error(`${output.id} needs a process for each turn.`);
      return output.hold(context, { command: [...command, ...switched.command(args)], env });
    },
  };
}
