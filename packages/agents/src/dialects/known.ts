/** The exact forms in which known agents word their own requests and their tools' failures. None can be mistaken for another's, so all apply to every agent. */

import { remembered } from "@dhelix-e2e/base";
import { type Dialect, joinDialects, type ToolResultItem } from "@dhelix-e2e/fixtures";

const { raw } = String;

const blocks = (...tags: string[]): [string, string][] =>
  tags.map((tag) => [`<${tag}>`, `</${tag}>`]);

/** Looks ahead for a field of a task notification, in whatever order they stand. */
const field = (tag: string, pattern: string): string =>
  `(?:(?=(?:(?!</task-notification>).)*?<${tag}>${pattern}</${tag}>)|)`;

const idArgument = (...names: string[]): string => raw`"(?:${names.join("|")})":\s*"?([\w-]+)`;

/** The exit code in the summary of Claude Code's notification. */
export const NOTIFIED_EXIT = raw`Background command (?:(?!</summary>)[^])*\bexit code (?<code>\d+)\)?`;

const claude: Dialect = {
  context: blocks("system-reminder"),
  summaries: [
    "create a detailed summary of the conversation",
    "create a detailed summary of this conversation",
    "create a detailed summary of the RECENT portion of the conversation",
  ],
  summaryTags: ["summary"],
  upkeep: ["[SUGGESTION MODE", "memory extraction subagent"],
  delegates: ["Agent", "Task"],
  background: {
    started: [
      raw`^Command (?:running in|was|did not complete)[^\n]{0,120}?background[^\n]{0,30}?\bID: (\w+)`,
      raw`^(?:Async|Background) agent launched[^]{0,400}?\b(?:agentId|task_id): ([\w-]+)`,
    ],
    flags: ["run_in_background"],
    polled: [idArgument("task_id", "shell_id", "bash_id", "agentId"), raw`/([\w-]+)\.output\b`],
    exited: [raw`^(?:\s*\d+\t)?\[exited with code (-?\d+)`, raw`^<exit_code>(-?\d+)`],
    notified: [
      [
        "<task-notification>",
        field("task-id", "(?<task>.*?)"),
        field("status", "(?:(?<succeeded>completed)|(?<failed>failed))"),
        field("summary", `(?<summary>${NOTIFIED_EXIT}|.*?)`),
        ".*?</task-notification>",
      ].join(""),
    ],
    news: [
      "<system-reminder>(?:(?!</system-reminder>).)*?<task-notification>.*?</system-reminder>",
      raw`(?:\[SYSTEM NOTIFICATION.*?)?<task-notification>.*?</task-notification>`,
      raw`<system-reminder>\s*<total_tokens>[^<]*</total_tokens>\s*</system-reminder>`,
    ],
  },
};

const codex: Dialect = {
  context: [
    ...blocks("environment_context", "user_instructions", "turn_aborted"),
    ...blocks("recommended_plugins", "current_time_reminder", "context_window_reminder"),
    ["# AGENTS.md instructions", "</INSTRUCTIONS>"],
  ],
  summaries: ["CONTEXT CHECKPOINT COMPACTION"],
  delegates: ["spawn_agent"],
  background: {
    // The second of each pair is its form when the model calls tools through JavaScript.
    started: [
      raw`^(?:Chunk ID.*\n)?Wall time.*\nProcess running with session ID (\d+)`,
      raw`^(?:Script \w+\n.*\nOutput:\s*)?\{"chunk_id":[^\n]{0,80}?"session_id":(\d+)`,
    ],
    polled: [idArgument("session_id"), raw`\bsession_id\\?"?:\s*(\d+)`],
    exited: [
      raw`^Process exited with code (-?\d+)`,
      raw`\{"chunk_id":[^\n]{0,80}?"exit_code":(-?\d+)`,
    ],
    news: ["<command_sessions>.*?</command_sessions>"],
  },
};

const copilot: Dialect = {
  context: blocks("current_datetime", "system_reminder", "system_notification", "reminder"),
  background: {
    started: [
      raw`<command started in (?:detached )?background with shellId: ([\w-]+)>\s*$`,
      raw`<command with shellId: ([\w-]+) is still running[^>]*>\s*$`,
    ],
    polled: [idArgument("shellId", "sessionId", "agent_id")],
    exited: [raw`^<(?:shellId: \S+ completed|exited) with exit code (-?\d+)`],
  },
};

const dhelix: Dialect = {
  delegates: ["agent"],
  background: {
    started: [raw`^Background (?:process|shell) started.*\n(?:Process ID|id): ([\w-]+)`],
    flags: ["background"],
    polled: [idArgument("processId", "process_id")],
    exited: [raw`^Status: exited \(code (-?\d+)`],
  },
};

const gemini: Dialect = {
  context: blocks("session_context"),
  summaries: ["generate the <state_snapshot>"],
  summaryTags: ["state_snapshot"],
  delegates: ["invoke_agent", "delegate_to_agent"],
  background: {
    started: [raw`^(?:\{"output":")?Command (?:is running in|moved to) background\W+PID: (\d+)`],
    flags: ["is_background"],
    polled: [idArgument("pid")],
  },
};

const opencode: Dialect = { summaries: ["Summarize our conversation above"], delegates: ["task"] };

const qwen: Dialect = { upkeep: ["memory consolidation agent", "Managed memory has"] };

export const KNOWN_FORMS = joinDialects(claude, codex, copilot, dhelix, gemini, opencode, qwen);

/** The names under which agents look for a project's instructions. The shared one comes first. */
export const INSTRUCTION_FILES = [
  "AGENTS.md",
  "DHELIX.md",
  "CLAUDE.md",
  "GEMINI.md",
  "QWEN.md",
  "CONVENTIONS.md",
];

/** How a result tells of its failure, where neither the agent's events nor the wire's flag do. Calibration finds any other form. */
const KNOWN_FAILURES = [
  // dhelix, OpenCode and the reference agent
  /^Error/,
  // Claude Code, Codex, Gemini CLI and Qwen Code
  /^Exit (?:code:?|Code:) -?[1-9]\d*$/m,
  // Codex and pi
  /^(?:Process|Command) exited with code -?[1-9]\d*$/m,
  // mini-swe-agent
  /^\s*(?:<returncode>|\{\s*"returncode":)\s*-?[1-9]/,
];

/** Cassettes and runs that hold no calibration have their outcomes from these, and a replay must come to the same. */
const UNCALIBRATED_FAILURES = [
  /^Error/,
  /^[[(<]?(?:(?:process|command) )?exit(?:ed with(?: exit)?)?[ _](?:code|status)[:=]? ?-?[1-9]\d*[\])>.]?$/im,
  /^\s*(?:<|\{\s*")(?:return_?code|exit_?code|exit_?status)(?:>|":)\s*-?[1-9]/i,
];

export type OutcomeReader = (result: ToolResultItem) => boolean;

const readerOf = (forms: readonly RegExp[]): OutcomeReader =>
  remembered(({ failed, text }: ToolResultItem) => failed ?? forms.some((form) => form.test(text)));

export const failedInKnownForm = readerOf(KNOWN_FAILURES);
export const failedUncalibrated = readerOf(UNCALIBRATED_FAILURES);
