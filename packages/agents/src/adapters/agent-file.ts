import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, normalize, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";
import { readDataFile } from "@dhelix-e2e/base/input/data-file";
import { formatVersion, identifier, nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { expandHome } from "@dhelix-e2e/base/input/home-path";
import { asObject, asString, mapStrings } from "@dhelix-e2e/base/json";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import { TOOL_KINDS } from "@dhelix-e2e/core/analysis/shell/tool-action";
import { patternField } from "@dhelix-e2e/core/analysis/text/pattern";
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
import { EDIT_FORMATS } from "../dialects/edit-blocks.ts";
import { withReplyForm } from "../dialects/reply-forms.ts";
import { tableDialect } from "../dialects/table.ts";
import { KNOWN_TOOLS } from "../dialects/tools.ts";
import { failingOn } from "../drivers/failure-line.ts";
import { perTurnConversation } from "../drivers/per-turn.ts";
import type { OutputProtocol } from "../drivers/protocol.ts";
import { OUTPUT_PROTOCOLS } from "../drivers/registry.ts";
import { plainText } from "../drivers/text.ts";
import { terminalProtocol } from "../terminal/protocol.ts";
import { terminalSchema } from "../terminal/settings.ts";
import { meansOf } from "./agent-file-means.ts";
import { checkTerminalFields } from "./agent-file-terminal.ts";
import { askVersion } from "./agent-file-version.ts";
import { layDownHome } from "./home-files.ts";
import { pathsNeededBy } from "./interpreters.ts";
import { openaiEnvironment } from "./openai-environment.ts";
import { projectPrograms } from "./project-programs.ts";

export const AGENT_FILE_ADAPTER = "agent-file";

const PREPARE_TIMEOUT_MS = 10 * 60_000;
const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|jar)$/;

const argv = z.array(z.string()).min(1);
const name = nonEmptyText.optional();
const anyArguments = z.record(z.string(), z.unknown());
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
  arguments: anyArguments.optional(),
});

const homePath = nonEmptyText.refine(
  (path) => !/^[/~]/.test(path) && !path.split("/").includes(".."),
  "must be a path below HOME, such as .config/agent.json",
);

export const agentFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  id: identifier,
  command: argv,
  laterCommand: argv.optional(),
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
  version: argv.optional(),
  home: z.record(homePath, z.union([z.string(), anyArguments])).optional(),
  bookkeeping: z.array(nonEmptyText).optional(),
  failure: z
    .strictObject({ turn: patternField.optional(), tool: patternField.optional() })
    .optional(),
  keepsHistory: z.boolean().optional(),
  reply: z.enum(["output", "model"]).optional(),
  sideRequests: z.array(nonEmptyText).optional(),
  edits: z.enum(EDIT_FORMATS).optional(),
  endTurn: z
    .union([
      z.strictObject({ run: nonEmptyText }),
      z.strictObject({ tool: nonEmptyText, arguments: anyArguments.default({}) }),
    ])
    .optional(),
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

const takesPrompt = (file: Pick<AgentFile, "command">): boolean =>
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

function programsOf({ command, laterCommand = command }: AgentFile, dir: string): string[] {
  return [command, laterCommand].map(([program = ""]) => fill(program, { dir }));
}

/** Those of `paths` that need a mount of their own. HOME never gets one. */
function beyond(dir: string, paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => !isWithin(dir, path) && !isWithin(path, homedir()));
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
  if (file.laterCommand && !(takesPrompt(file) && takesPrompt({ command: file.laterCommand }))) {
    throw new InputError(
      `laterCommand in ${selector} is for an agent that starts a process for each turn.`,
      'Put "{prompt}" in both command and laterCommand, or take laterCommand out.',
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
  const words = [...command, ...(file.laterCommand ?? []).map((word) => fill(word, { dir }))];
  const paths = [
    ...words.filter((word) => isAbsolute(word) && existsSync(word)),
    ...programsOf(file, dir).flatMap((program) => pathsNeededBy(program, env.PATH)),
    ...file.readable.map((path) => resolve(dir, expandHome(path))),
  ];
  const install = {
    id: file.id,
    adapter: AGENT_FILE_ADAPTER,
    selector: ["--agent", selector],
    version: `file-${createHash("sha256").update(JSON.stringify(file)).digest("hex").slice(0, 8)}`,
    command,
    readable: [dir, ...beyond(dir, paths)],
    settings: { file, dir, programs: projectPrograms(programsOf(file, dir), env) },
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
async function runPrepare(
  install: AgentInstall,
  prepare: string | string[],
  dir: string,
): Promise<void> {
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

/** Resolves to the agent's real version, if its file says how to get that. */
export async function prepareAgentFile(install: AgentInstall): Promise<string | undefined> {
  const file = agentFileSchema.parse(install.settings?.file);
  const dir = asString(install.settings?.dir);
  if (file.prepare !== undefined) {
    await runPrepare(install, file.prepare, dir);
    // It may have made the program, and with it the links to an interpreter.
    const needed = programsOf(file, dir).flatMap((one) => pathsNeededBy(one, process.env.PATH));
    install.readable = [dir, ...beyond(dir, [...install.readable, ...needed])];
  }
  const command = file.version?.map((word) => fill(word, { dir }));
  return command && askVersion(install.id, command, dir);
}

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
    bookkeeping: file.bookkeeping,
    sideMarks: file.sideRequests,
    repliesThroughModel: file.reply === "model",
    start: (context) =>
      failingOn(patternOf(file.failure?.turn), context, (watched) =>
        converse(file, settings, watched),
      ),
  };
}
