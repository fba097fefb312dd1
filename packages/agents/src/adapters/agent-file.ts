import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, normalize, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";
import { readDataFile } from "@dhelix-e2e/base/input/data-file";
import { formatVersion, identifier, nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { expandHome } from "@dhelix-e2e/base/input/home-path";
import { asString } from "@dhelix-e2e/base/json";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import { TOOL_KINDS } from "@dhelix-e2e/core/analysis/shell/tool-action";
import type {
  AgentContext,
  AgentDriver,
  AgentInstall,
  AgentSearch,
  Conversation,
} from "@dhelix-e2e/core/domain/agent";
import { TERMINAL_OUTPUT } from "@dhelix-e2e/core/domain/agent";
import { isHarness } from "@dhelix-e2e/core/domain/harnesses";
import { MEANS } from "@dhelix-e2e/core/domain/user-actions";
import { lastLines } from "@dhelix-e2e/core/sandbox/command";
import { findProgram } from "@dhelix-e2e/core/sandbox/environment";
import type { Launch } from "@dhelix-e2e/core/sandbox/sandbox";
import { isWithin } from "@dhelix-e2e/core/workspace/paths";
import { WIRE_IDS, type WireId } from "@dhelix-e2e/fixtures/wire/protocol";
import { execa } from "execa";
import * as z from "zod";
import { tableDialect } from "../dialects/table.ts";
import { KNOWN_TOOLS } from "../dialects/tools.ts";
import { perTurnConversation } from "../drivers/per-turn.ts";
import type { OutputProtocol } from "../drivers/protocol.ts";
import { OUTPUT_PROTOCOLS } from "../drivers/registry.ts";
import { plainText } from "../drivers/text.ts";
import { terminalProtocol } from "../terminal/protocol.ts";
import { terminalSchema } from "../terminal/settings.ts";
import { meansOf } from "./agent-file-means.ts";
import { checkTerminalFields } from "./agent-file-terminal.ts";
import { openaiEnvironment } from "./openai-environment.ts";

export const AGENT_FILE_ADAPTER = "agent-file";

const PREPARE_TIMEOUT_MS = 10 * 60_000;
const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|jar)$/;

const argv = z.array(z.string()).min(1);
const name = nonEmptyText.optional();
const toolKind = z.enum([...TOOL_KINDS, "patch"]);
const toolRule = z.strictObject({
  kind: toolKind,
  path: name,
  content: name,
  old: name,
  new: name,
  pattern: name,
  command: name,
  patch: name,
});

export const agentFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  id: identifier,
  command: argv,
  protocol: z
    .enum([...OUTPUT_PROTOCOLS.map(({ id }) => id), TERMINAL_OUTPUT])
    .default(plainText.id),
  terminal: terminalSchema.optional(),
  wire: z.enum(WIRE_IDS).default("chat_completion"),
  env: z.record(z.string(), z.string()).default({}),
  tools: z.record(z.string(), z.union([toolKind, toolRule])).default({}),
  instructionFile: nonEmptyText.default("DHELIX.md"),
  userCan: z.array(z.enum(MEANS).exclude(["keys"])).optional(),
  readable: z.array(nonEmptyText).default([]),
  prepare: z.union([argv, nonEmptyText]).optional(),
});
type AgentFile = z.infer<typeof agentFileSchema>;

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

const protocolOf = (file: AgentFile): OutputProtocol =>
  file.terminal
    ? terminalProtocol(file.terminal)
    : (OUTPUT_PROTOCOLS.find(({ id }) => id === file.protocol) ?? plainText);

const takesPrompt = (file: AgentFile): boolean =>
  file.command.some((word) => word.includes("{prompt}"));

/** One pass, so that a prompt which holds `{dir}` stays as it was written. */
function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{(\w+)\}/g, (whole, key: string) =>
    Object.hasOwn(values, key) ? `${values[key]}` : whole,
  );
}

/** The program or its script, if it lies beside the agent file and is named as though the command ran there. */
function relativeProgram(
  { command: [program = "", ...args] }: AgentFile,
  dir: string,
): string | undefined {
  const script = args.find((word) => !word.startsWith("-")) ?? "";
  const named = [
    ...(program.includes("/") ? [program] : []),
    ...(SCRIPT.test(script) ? [script] : []),
  ];
  return named.find((word) => !isAbsolute(word) && existsSync(resolve(dir, word)));
}

export function loadAgentFile(selector: string, { cwd, env }: AgentSearch): AgentInstall {
  const file = readDataFile(selector, agentFileSchema);
  const dir = dirname(realpathSync(resolve(cwd, selector)));
  if (isWithin(dir, homedir())) {
    throw new InputError(
      `${selector} is in ${dir}, all of which the agent could then read.`,
      "Move it into a folder of its own.",
    );
  }
  checkTerminalFields(file, selector, env.PATH);
  if (takesPrompt(file) && !protocolOf(file).parse) {
    throw new InputError(
      `With ${file.protocol}, prompts go to standard input.`,
      `Take "{prompt}" out of ${selector}.`,
    );
  }
  if (isHarness(file.id)) {
    throw new InputError(`The id in ${selector} is that of a built-in harness.`, "Choose another.");
  }
  if (!takesPrompt(file) && !protocolOf(file).hold) {
    throw new InputError(
      `The command in ${selector} never gets the prompt.`,
      'Add "{prompt}" to it as an argument.',
    );
  }
  const misplaced = relativeProgram(file, dir);
  if (misplaced !== undefined) {
    throw new InputError(
      `The command in ${selector} runs in the workspace, where there is no ${misplaced}.`,
      `Write it as "{dir}/${normalize(misplaced)}".`,
    );
  }
  const command = file.command.map((word) => fill(word, { dir }));
  const paths = [
    ...command.filter((word) => isAbsolute(word) && existsSync(word)),
    ...file.readable.map((path) => resolve(dir, expandHome(path))),
  ];
  const install = {
    id: file.id,
    adapter: AGENT_FILE_ADAPTER,
    selector: ["--agent", selector],
    version: `file-${createHash("sha256").update(JSON.stringify(file)).digest("hex").slice(0, 8)}`,
    command,
    readable: [dir, ...paths.filter((path) => !isWithin(dir, path) && !isWithin(path, homedir()))],
    settings: { file, dir },
  };
  if (file.prepare === undefined) requireRunnable(install, env.PATH);
  return install;
}

function requireRunnable(
  { id, command, readable, settings }: AgentInstall,
  path: string | undefined,
): void {
  const [program = ""] = command;
  const ownFiles = command.filter(
    (word) => isAbsolute(word) && isWithin(asString(settings?.dir), word) && !word.includes("{"),
  );
  const missing = findProgram(program, path)
    ? [...ownFiles, ...readable].find((file) => !existsSync(file))
    : program;
  if (missing !== undefined) {
    throw new InputError(
      `The ${id} agent needs ${missing}, which was not found.`,
      "Install it, or correct the agent file.",
    );
  }
}

/** An agent file is the user's own code, so its set-up runs as they would run it: in its folder, unconfined. */
export async function prepareAgentFile(install: AgentInstall): Promise<void> {
  const { prepare } = agentFileSchema.parse(install.settings?.file);
  if (prepare === undefined) return;
  const dir = asString(install.settings?.dir);
  const [program = "", ...args] = Array.isArray(prepare)
    ? prepare.map((word) => fill(word, { dir }))
    : ["/bin/sh", "-c", prepare.replaceAll("{dir}", () => shellLine([dir]))];
  const result = await execa(program, args, {
    cwd: dir,
    stdin: "ignore",
    all: true,
    reject: false,
    timeout: PREPARE_TIMEOUT_MS,
  });
  if (result.failed) {
    throw new InputError(
      `The prepare command of ${install.id} failed. ${result.shortMessage}`,
      lastLines(result.all ?? "") || `Try it in ${dir}.`,
    );
  }
  requireRunnable(install, process.env.PATH);
}

function converse(
  file: AgentFile,
  hostDir: string,
  context: AgentContext,
): Conversation | Promise<Conversation> {
  const fixed = {
    dir: context.sandbox.pathInside(hostDir),
    gateway: context.gatewayUrl,
    token: context.token,
    model: context.model,
  };
  const env = Object.fromEntries(
    Object.entries(file.env).map(([key, value]) => [key, fill(value, fixed)]),
  );
  const launch = (turn: Record<string, string>): Launch => ({
    command: file.command.map((word) => fill(word, { ...fixed, ...turn })),
    env: { ...WIRE_ENVIRONMENTS[file.wire]?.(context), ...openaiEnvironment(context), ...env },
  });
  const protocol = protocolOf(file);
  if (protocol.hold && !takesPrompt(file)) return protocol.hold(context, launch({}));
  return perTurnConversation(context, protocol, (prompt, conversation = "") =>
    launch({ prompt, conversation }),
  );
}

export function agentFileDriver({ settings }: AgentInstall): AgentDriver {
  const file = agentFileSchema.parse(settings?.file);
  const own = Object.entries(file.tools).map(
    ([tool, rule]) => [tool, typeof rule === "string" ? { kind: rule } : rule] as const,
  );
  return {
    wire: file.wire,
    output: file.protocol,
    instructionFile: file.instructionFile,
    tools: tableDialect({ ...KNOWN_TOOLS, ...Object.fromEntries(own) }),
    keepsHistory: false,
    means: meansOf(protocolOf(file), takesPrompt(file), file.userCan),
    start: (context) => converse(file, asString(settings?.dir), context),
  };
}
