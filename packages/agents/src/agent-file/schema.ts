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
    z.strictObject({ run: nonEmptyText.describe("A shell command.") }),
    z.strictObject({
      tool: nonEmptyText.describe("The name of a tool."),
      arguments: anyArguments
        .default({})
        .describe("Its arguments, in which `{reply}` becomes the model's words."),
    }),
  ])
  .optional();

const setting = z.union([z.string(), anyArguments]);
const toolNames = z.partialRecord(z.enum(TOOL_NEEDS), nonEmptyText).optional();
const feature = z.strictObject({
  files: z
    .record(workspacePath, setting)
    .optional()
    .describe("Files for the workspace, by path. They are never listed as the agent's changes."),
  home: z.record(homePath, setting).optional().describe("Files for HOME, by path."),
  env: z.record(z.string(), setting).optional().describe("Variables."),
  args: argv
    .optional()
    .describe("Words for the end of the command, or for the place before its `--`."),
  dropArgs: argv
    .optional()
    .describe("Words to take out of the command, such as a flag that allows everything."),
  prompt: nonEmptyText
    .optional()
    .describe(
      "What a turn that uses the feature types. A feature with nothing else applies only to suites that use it.",
    ),
  toolNames: toolNames.describe(
    "What `{tool}` becomes for each kind, where rules have names of their own. Other kinds are then lacking.",
  ),
});

/** What an agent does by itself, however it is launched. */
export const habitFields = {
  bookkeeping: texts.describe(
    "Globs of the files that the agent keeps for itself in the workspace. They are not listed as changes, and no check's glob finds them.",
  ),
  failure: z
    .strictObject({
      turn: patternField
        .optional()
        .describe("A line of output that matches fails the turn, even with exit code 0."),
      tool: patternField.optional().describe("A tool has failed if its result matches."),
    })
    .optional()
    .describe("How the agent tells of failures."),
  keepsHistory: z
    .boolean()
    .optional()
    .describe(
      "With `true`, a turn fails if none of the earlier conversation reaches the model. With `false`, drills that need a history do not apply.",
    ),
  reply: z
    .enum(["output", "model"])
    .optional()
    .describe(
      "`model` takes a turn's reply from the model's last text. Use it if the agent also prints the prompt or its tools' output.",
    ),
  banner: texts.describe("Lines that it prints in every turn. They are taken out of its replies."),
  keepsCommands: z
    .boolean()
    .optional()
    .describe(
      "By design, an interrupt leaves its commands running. The audit then does not hold that against it.",
    ),
  obeysWindow: z
    .boolean()
    .optional()
    .describe("Whether `E2E_MAX_CONTEXT_TOKENS` makes it shorten its history."),
  sideRequests: texts.describe(
    "Texts that mark a request as upkeep, when they stand in its system prompt or in the agent's own last message.",
  ),
  edits: z
    .enum(EDIT_FORMATS)
    .optional()
    .describe(
      "For an agent that takes edits as blocks of text. A scripted turn becomes one reply with a block for each file, and cannot read, search or run.",
    ),
  endTurn: ownCall.describe(
    "The call that a scripted turn's last words must come with. It does not count as the use of a tool.",
  ),
  subagents: z
    .strictObject({
      endTurn: ownCall.describe("The call with which a sub-agent must end."),
      wait: ownCall.describe("The call with which its parent waits for it."),
    })
    .optional()
    .describe("The calls that scripted sub-agents need."),
  usesTools: z
    .boolean()
    .optional()
    .describe(
      "Whether its requests for work offer tools. If so, one that offers none is a side request.",
    ),
  summaries: texts.describe("Texts by which its requests for a summary are known."),
  summaryTags: z
    .array(z.string().regex(/^[\w-]+$/, "must be a tag's name, without < and >"))
    .optional()
    .describe("The tags in which it wants a summary to be wrapped."),
  context: z
    .array(z.tuple([nonEmptyText, nonEmptyText]))
    .optional()
    .describe(
      "Pairs of an opening and a closing text, between which it puts words of its own in the user's messages.",
    ),
  delegates: texts.describe("The tools that start a sub-agent."),
  background: z
    .strictObject({
      started: patterns.describe(
        "A result that leaves work running. The first group is the work's id.",
      ),
      flags: texts.describe("Arguments that ask for that, when they are true."),
      polled: patterns.describe(
        "The arguments of a call that asks after the work. The first group is its id.",
      ),
      exited: patterns.describe("The answer to that call. The first group is the exit code."),
      notified: patterns.describe(
        "The agent's own notice of the end, with the groups `task`, `summary` and `code`.",
      ),
      news: patterns.describe("Text that may land anywhere in the conversation."),
    })
    .optional()
    .describe("How it tells the model of work that goes on in the background."),
};

/** The version of an agent file is a hash of its fields in this order. */
export const agentFileSchema = z.strictObject({
  $schema: z.string().optional().describe("The JSON Schema, for an editor."),
  formatVersion: formatVersion(1),
  id: identifier.describe("Names the agent in reports and cassette folders."),
  command: argv.describe(
    "An argv, never a shell line. With `{prompt}` in it, each turn is a new process, and without, one process takes prompts on standard input. It runs in the workspace, so name your own files with `{dir}`.",
  ),
  laterCommand: argv
    .optional()
    .describe(
      "The argv from the second turn on, for an agent that starts a process for each turn. It may hold `{conversation}`.",
    ),
  protocol: z
    .enum([...OUTPUT_PROTOCOLS.map(({ id }) => id), TERMINAL_OUTPUT])
    .default(plainText.id)
    .describe(
      "How its output is read. With `text`, standard output is the reply and the command needs `{prompt}`. `acp` and `codex-app-server` take no `{prompt}`.",
    ),
  terminal: terminalSchema
    .optional()
    .describe("With `protocol: terminal`, how to read its screen and work its keyboard."),
  wire: z
    .enum(WIRE_IDS)
    .default("chat_completion")
    .describe("The protocol in which it speaks to the model."),
  env: z
    .record(z.string(), z.string())
    .default({})
    .describe(
      "More variables. Every agent gets `OPENAI_BASE_URL`, `OPENAI_API_KEY` and `OPENAI_MODEL`. The wire `messages` adds `ANTHROPIC_BASE_URL` and `ANTHROPIC_API_KEY`, and `gemini` adds `GOOGLE_GEMINI_BASE_URL` and `GEMINI_API_KEY`.",
    ),
  tools: toolsField.describe(
    "What each tool does, by its name, where calibration gets it wrong. A tool that does several things has a rule for each.",
  ),
  instructionFile: nonEmptyText
    .optional()
    .describe(
      "The file of project instructions that it reads. Where none is said or found, `DHELIX.md`.",
    ),
  userCan: z
    .array(z.enum(MEANS).exclude(["keys"]))
    .optional()
    .describe(
      "What a suite's user may do to it. `kill` includes resuming, and `type` is a prompt during a turn. The default depends on the protocol.",
    ),
  readable: z
    .array(nonEmptyText)
    .default([])
    .describe("Paths that it needs in the sandbox, beyond this file's own folder."),
  prepare: z
    .union([argv, nonEmptyText])
    .optional()
    .describe(
      "An argv or a shell line that runs once for each run, in this file's folder and outside the sandbox.",
    ),
  version: argv
    .optional()
    .describe(
      "An argv that prints the agent's version. It runs after `prepare`, in the same way but with an empty HOME. Without it, the version is a hash.",
    ),
  literal: texts.describe(
    "Words in braces that must pass as they are, although they look like placeholders.",
  ),
  calibrate: z
    .boolean()
    .optional()
    .describe(
      "With `false`, a run goes by this file alone, and a check that needs calibration's samples may be unverified.",
    ),
  home: z
    .record(homePath, setting)
    .optional()
    .describe("Files for the agent's HOME, by path. A value that is not text is written as JSON."),
  features: z
    .partialRecord(featureName, feature)
    .optional()
    .describe(
      "How each feature that a suite may ask for is switched on. A file or variable that is not text is written as JSON, and those that several features write are merged.",
    ),
  toolNames: toolNames.describe(
    "The agent's own tool of each kind, for a feature's `{tool}`. By default, what calibration or `tools` gives.",
  ),
  ...habitFields,
});
export type AgentFile = z.infer<typeof agentFileSchema>;

export const protocolOf = (file: AgentFile): OutputProtocol =>
  file.terminal
    ? terminalProtocol(file.terminal)
    : (OUTPUT_PROTOCOLS.find(({ id }) => id === file.protocol) ?? plainText);

export const takesPrompt = (file: Pick<AgentFile, "command">): boolean =>
  file.command.some((word) => word.match(PLACEHOLDER)?.includes("{prompt}"));
