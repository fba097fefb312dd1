import { asObject, asString, mapStrings } from "@dhelix-e2e/base/json";
import type {
  AgentContext,
  AgentDriver,
  AgentInstall,
  Conversation,
} from "@dhelix-e2e/core/domain/agent";
import type { WireId } from "@dhelix-e2e/fixtures/wire/protocol";
import type { Launch } from "@dhelix-e2e/sandbox/confinement/sandbox";
import { layDownHome } from "../adapters/home-files.ts";
import { openaiEnvironment } from "../adapters/openai-environment.ts";
import { withReplyForm } from "../dialects/reply-forms.ts";
import { tableDialect } from "../dialects/table.ts";
import { KNOWN_TOOLS } from "../dialects/tools.ts";
import { failingOn } from "../drivers/failure-line.ts";
import { perTurnConversation } from "../drivers/per-turn.ts";
import { meansOf } from "./means.ts";
import { fill } from "./placeholders.ts";
import { type AgentFile, agentFileSchema, protocolOf, takesPrompt } from "./schema.ts";

/** What each protocol's official SDK reads. Every agent also gets OpenAI's variables. */
const WIRE_ENVIRONMENTS: Partial<
  Record<WireId, (context: AgentContext) => Record<string, string>>
> = {
  messages: ({ gatewayUrl, token }) => ({
    ANTHROPIC_BASE_URL: gatewayUrl,
    ANTHROPIC_API_KEY: token,
  }),
  gemini: ({ gatewayUrl, token }) => ({
    GOOGLE_GEMINI_BASE_URL: gatewayUrl,
    GEMINI_API_KEY: token,
  }),
};

function converse(
  file: AgentFile,
  settings: AgentInstall["settings"],
  context: AgentContext,
): Conversation | Promise<Conversation> {
  const fixed = {
    dir: context.sandbox.pathInside(asString(settings?.dir)),
    gateway: context.gatewayUrl,
    token: context.token,
    model: context.model,
    home: context.sandbox.inside.home,
  };
  layDownHome(
    context,
    mapStrings(file.home ?? {}, (text) => fill(text, fixed)),
  );
  const env = Object.fromEntries(
    Object.entries(file.env).map(([key, value]) => [key, fill(value, fixed)]),
  );
  const located = (program: string): string =>
    context.sandbox.pathInside(asString(asObject(settings?.programs)[program])) || program;
  const launch = ([program = "", ...args]: string[], turn: Record<string, string>): Launch => ({
    command: [located(program), ...args].map((word) => fill(word, { ...fixed, ...turn })),
    env: { ...WIRE_ENVIRONMENTS[file.wire]?.(context), ...openaiEnvironment(context), ...env },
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

export function agentFileDriver({ settings }: AgentInstall): AgentDriver {
  const file = agentFileSchema.parse(settings?.file);
  const own = Object.entries(file.tools).map(
    ([tool, rule]) => [tool, typeof rule === "string" ? { kind: rule } : rule] as const,
  );
  const table = { ...KNOWN_TOOLS, ...Object.fromEntries(own) };
  const patternOf = (source?: string): RegExp | undefined =>
    source === undefined ? undefined : new RegExp(source, "m");
  return {
    wire: file.wire,
    output: file.protocol,
    instructionFile: file.instructionFile,
    means: meansOf(protocolOf(file), takesPrompt(file), file.userCan),
    tools: withReplyForm(tableDialect(table, patternOf(file.failure?.tool)), file),
    keepsHistory: file.keepsHistory ?? false,
    beginsAfresh: file.keepsHistory === false,
    bookkeeping: file.bookkeeping,
    dialect: { upkeep: file.sideRequests },
    repliesThroughModel: file.reply === "model",
    start: (context) =>
      failingOn(patternOf(file.failure?.turn), context, (watched) =>
        converse(file, settings, watched),
      ),
  };
}
