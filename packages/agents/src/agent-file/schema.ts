import { formatVersion, identifier, nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { featureName, MEANS, PLACEHOLDER, TERMINAL_OUTPUT, TOOL_NEEDS } from "@dhelix-e2e/core";
import { patternField } from "@dhelix-e2e/core/checks";
import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire";
import * as z from "zod";
import { EDIT_FORMATS } from "../dialects/reply-forms.ts";
import { toolsField } from "../dialects/table.ts";
import type { OutputProtocol } from "../drivers/output.ts";
import { OUTPUT_PROTOCOLS, plainText } from "../drivers/registry.ts";
import { terminalProtocol, terminalSchema } from "../terminal/protocol.ts";

const argv = z.array(z.string()).min(1);
const texts = z.array(nonEmptyText).optional();
const patterns = z.array(patternField).optional();
const anyArguments = z.record(z.string(), z.unknown());
const homePath = nonEmptyText.refine(
  (path) => !/^[/~]|\{\w+\}/.test(path) && !path.split("/").includes(".."),
  "must be a path below HOME with no placeholder, such as .config/agent.json",
);

const ownCall = z
  .union([
    z.strictObject({ run: nonEmptyText }),
    z.strictObject({ tool: nonEmptyText, arguments: anyArguments.default({}) }),
  ])
  .optional();

const setting = z.union([z.string(), anyArguments]);
const toolNames = z.partialRecord(z.enum(TOOL_NEEDS), nonEmptyText).optional();
const feature = z.strictObject({
  files: z.record(workspacePath, setting).optional(),
  home: z.record(homePath, setting).optional(),
  env: z.record(z.string(), setting).optional(),
  args: argv.optional(),
  dropArgs: argv.optional(),
  prompt: nonEmptyText.optional(),
  toolNames,
});

/** What an agent does by itself, however it is launched. */
export const habitFields = {
  bookkeeping: texts,
  failure: z
    .strictObject({ turn: patternField.optional(), tool: patternField.optional() })
    .optional(),
  keepsHistory: z.boolean().optional(),
  reply: z.enum(["output", "model"]).optional(),
  banner: texts,
  keepsCommands: z.boolean().optional(),
  obeysWindow: z.boolean().optional(),
  sideRequests: texts,
  edits: z.enum(EDIT_FORMATS).optional(),
  endTurn: ownCall,
  subagents: z.strictObject({ endTurn: ownCall, wait: ownCall }).optional(),
  usesTools: z.boolean().optional(),
  summaries: texts,
  summaryTags: z
    .array(z.string().regex(/^[\w-]+$/, "must be a tag's name, without < and >"))
    .optional(),
  context: z.array(z.tuple([nonEmptyText, nonEmptyText])).optional(),
  delegates: texts,
  background: z
    .strictObject({
      started: patterns,
      flags: texts,
      polled: patterns,
      exited: patterns,
      notified: patterns,
      news: patterns,
    })
    .optional(),
};

/** The version of an agent file is a hash of its fields in this order. */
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
  tools: toolsField,
  instructionFile: nonEmptyText.optional(),
  userCan: z.array(z.enum(MEANS).exclude(["keys"])).optional(),
  readable: z.array(nonEmptyText).default([]),
  prepare: z.union([argv, nonEmptyText]).optional(),
  version: argv.optional(),
  literal: texts,
  calibrate: z.boolean().optional(),
  home: z.record(homePath, setting).optional(),
  features: z.partialRecord(featureName, feature).optional(),
  toolNames,
  ...habitFields,
});
export type AgentFile = z.infer<typeof agentFileSchema>;

export const protocolOf = (file: AgentFile): OutputProtocol =>
  file.terminal
    ? terminalProtocol(file.terminal)
    : (OUTPUT_PROTOCOLS.find(({ id }) => id === file.protocol) ?? plainText);

export const takesPrompt = (file: Pick<AgentFile, "command">): boolean =>
  file.command.some((word) => word.match(PLACEHOLDER)?.includes("{prompt}"));
