import { schemaLine } from "@dhelix-e2e/core/suite";

/** The fields that say how to start an agent. */
export interface Launch {
  command: string[];
  laterCommand?: string[];
  protocol: string;
  readable?: string[];
}

const list = (words: readonly string[]): string =>
  `[${words.map((word) => JSON.stringify(word)).join(", ")}]`;

/** An agent file that names every field. What it leaves to comments, calibration finds. */
export function starterAgentFile(
  id: string,
  { command, laterCommand, protocol, readable = [] }: Launch = {
    command: [id, "{prompt}"],
    protocol: "text",
  },
): string {
  const later = laterCommand
    ? `laterCommand: ${list(laterCommand)}`
    : `# laterCommand: ${list([id, "--resume", "{prompt}"])}`;
  const needs =
    readable.length > 0 ? `readable: ${list(readable)}` : "# readable: [~/lib/my-agent]";
  return `${schemaLine("agent")}
formatVersion: 1
id: ${JSON.stringify(id)}

# How to start your agent: an argv, which runs in the workspace. {dir} is this file's folder.
# With {prompt}, each turn is a new process. Without it, one process takes prompts on standard input.
command: ${list(command)}
${later}   # from the second turn on

protocol: ${protocol}   # what it prints: text, stream-json, acp, codex-app-server, pi-rpc, dhelix-json or terminal
${needs}   # what it needs beyond this folder and its interpreter

# Calibration finds most of what follows by itself, and what you say here outranks it.
# wire: chat_completion   # what it sends to the model: chat_completion, responses, messages or gemini
# instructionFile: AGENTS.md
# keepsHistory: true      # a turn then fails if the earlier conversation does not reach the model
# reply: model            # if it prints more than its reply, take the model's last text
# userCan: [interrupt, kill, permission]   # what a suite may do to it, if that is more than its protocol promises

# To drive its terminal interface, set protocol: terminal, take {prompt} out, and say how to read its screen.
# terminal:
#   ready: '^>$'          # matches while it waits for a prompt
#   busy: esc to interrupt
#   interrupt: [escape]

# It gets OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL. If it reads other settings, give them here.
# env:
#   MY_AGENT_URL: "{gateway}/v1"
#   MY_AGENT_KEY: "{token}"
# home:                   # files for its HOME; what is not text is written as JSON
#   .my-agent/config.json: { baseUrl: "{gateway}/v1", apiKey: "{token}", model: "{model}" }

# What its tools do, where their names or arguments are unusual.
# tools:
#   open_file: read
#   save: { kind: write, path: target, content: body }

# For scripts, if the model must answer in a form of its own.
# edits: search-replace   # edits are blocks in the reply: search-replace or whole
# endTurn: { tool: finish, arguments: { result: "{reply}" } }   # or { run: echo DONE }

# failure:                # regular expressions
#   turn: '^Giving up'    # a line of its output, if a failed turn exits with code 0
#   tool: '^FAILED:'      # the result of a tool that failed
# bookkeeping: [".my-agent*"]           # its own files in the workspace, which are not edits
# sideRequests: [Update your memory]    # text in the requests that it makes in the background

# prepare: npm run build                # runs once for each run, in this folder
# version: [${JSON.stringify(id)}, --version]
`;
}
