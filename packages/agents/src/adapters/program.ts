import type { AgentContext, AgentInstall, Means } from "@dhelix-e2e/core";
import type { WireId } from "@dhelix-e2e/fixtures/wire";
import type { Launcher } from "../agent-file/traits.ts";
import { perTurnConversation } from "../drivers/per-turn.ts";
import type { OutputProtocol } from "../drivers/protocol.ts";
import { harnessFor } from "../launch/harnesses.ts";
import { type HomeFiles, layDownHome } from "../launch/home-files.ts";
import type { Adapter } from "./adapter.ts";
import { installHintFor, locateProgram, type Program } from "./installed.ts";

export interface Setup {
  /** A function gives each turn a process of its own. */
  args: string[] | ((prompt: string, conversationId: string | undefined) => string[]);
  env?: Record<string, string>;
  files?: HomeFiles;
}

export interface ProgramAgent extends Program {
  output: OutputProtocol;
  /** Unless a harness fixes another. */
  wire: WireId;
  instructionFile: string;
  /** `failure.tool` of an agent file. */
  failure?: string;
  /** What a user can do to it. With `permission`, its `setup` must heed `userWill`. */
  means?: readonly Means[];
  /** For an agent that talks to its vendor's service: the variable that usually holds its login. */
  login?: string;
  setup(
    context: AgentContext,
    route: { wire: WireId; websocket: boolean; isHarness: boolean },
  ): Setup;
}

function driver(agent: ProgramAgent, install: AgentInstall): Launcher {
  const { output, instructionFile, failure } = agent;
  const harness = harnessFor(install.id);
  const route = {
    wire: harness?.wire ?? agent.wire,
    websocket: harness?.transport === "websocket",
    isHarness: !!harness,
  };
  return {
    wire: route.wire,
    output: output.id,
    // The history of an agent that bypasses the gateway cannot be seen.
    traits: {
      instructionFile,
      failure: { tool: failure },
      keepsHistory: !install.direct || undefined,
    },
    means: agent.means,
    start(context) {
      const { args, env: own, files } = agent.setup(context, route);
      const command = install.command.map(context.sandbox.pathInside);
      const env = { ...own, ...context.credentials };
      layDownHome(context, files);
      if (typeof args === "function") {
        return perTurnConversation(context, output, (prompt, id) => ({
          command: [...command, ...args(prompt, id)],
          env,
        }));
      }
      if (!output.hold) throw new Error(`${output.id} needs a process for each turn.`);
      return output.hold(context, { command: [...command, ...args], env });
    },
  };
}

/** The adapter of an agent that is an installed program, from the little that is its own. */
export function programAdapter(agent: ProgramAgent): Adapter {
  return {
    id: agent.id,
    installHint: installHintFor(agent),
    async locate(search) {
      const install = await locateProgram(agent, search);
      const { login } = agent;
      if (!install || login === undefined) return install;
      // One vendor never gets another's credentials.
      const own = new RegExp(String.raw`^${login.split("_")[0]}_\w+$`);
      const credentials = (search.credentials ?? []).filter((name) => own.test(name));
      const selector = [
        ...install.selector,
        ...credentials.flatMap((name) => ["--agent-env", name]),
      ];
      return { ...install, selector, direct: { login, credentials } };
    },
    driver: (install) => driver(agent, install),
  };
}
