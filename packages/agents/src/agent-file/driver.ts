import { asObject, asString } from "@dhelix-e2e/base";
import {
  type AgentContext,
  type AgentInstall,
  type Conversation,
  type Featured,
  fill,
  type Means,
} from "@dhelix-e2e/core";
import type { Launch } from "@dhelix-e2e/sandbox";
import { perTurnConversation } from "../drivers/per-turn.ts";
import { plainText } from "../drivers/registry.ts";
import { filled, switchOn } from "../features/switch-on.ts";
import { openaiEnvironment, sessionValues, WIRE_VARIABLES } from "../launch/environment.ts";
import { type AgentFile, agentFileSchema, protocolOf, takesPrompt } from "./schema.ts";
import { calibrationOf, type Launcher } from "./traits.ts";

function converse(
  file: AgentFile,
  settings: AgentInstall["settings"],
  context: AgentContext,
  agent: Featured,
): Conversation | Promise<Conversation> {
  const dir = context.sandbox.pathInside(asString(settings?.dir));
  const fixed = { ...sessionValues(context), dir };
  const own = filled({ home: file.home, env: file.env }, fixed);
  const { env, command: withFeatures } = switchOn(context, agent, own, fixed);
  const ofWire = filled(WIRE_VARIABLES[file.wire] ?? {}, fixed);
  const located = (program: string): string =>
    context.sandbox.pathInside(asString(asObject(settings?.programs)[program])) || program;
  const launch = ([program = "", ...args]: string[], turn: Record<string, string>): Launch => ({
    command: [located(program), ...withFeatures(args)].map((word) =>
      fill(word, { ...fixed, ...turn }),
    ),
    env: { ...ofWire, ...openaiEnvironment(context), ...env },
  });
  const protocol = protocolOf(file);
  if (protocol.hold && !takesPrompt(file)) return protocol.hold(context, launch(file.command, {}));
  let command = file.command;
  return perTurnConversation(context, protocol, (prompt, conversation = "") => {
    const next = launch(command, { prompt, conversation });
    command = file.laterCommand ?? command;
    return next;
  });
}

const BY_SIGNAL: readonly Means[] = ["interrupt", "kill"];

/** What a user can do to the agent: what is declared, else what its protocol guarantees. */
function meansOf(file: AgentFile, declared: readonly Means[] | undefined): readonly Means[] {
  // A process that got its prompt as an argument can be sent nothing but signals.
  if (takesPrompt(file)) return declared?.filter((means) => BY_SIGNAL.includes(means)) ?? [];
  return declared ?? protocolOf(file).means ?? [];
}

export function agentFileDriver(install: AgentInstall): Launcher {
  const said = agentFileSchema.parse(install.settings?.file);
  // A stored file has the default filled in, so the default counts as not said.
  const found = said.wire === "chat_completion" ? calibrationOf(install).wire : undefined;
  const file = { ...said, wire: found ?? said.wire };
  const isResumed = file.laterCommand !== undefined || `${file.command}`.includes("{conversation}");
  return {
    mayBeOneShot: file.protocol === plainText.id && !isResumed,
    wire: file.wire,
    output: file.protocol,
    means: meansOf(file, file.userCan ?? calibrationOf(install).userCan),
    traits: file,
    features: file.features,
    start: (context, agent) => converse(file, install.settings, context, agent),
  };
}
