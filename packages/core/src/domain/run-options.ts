/**
 * Every option of a run, once. The flags, the plan schema, the library's types, the stored settings and the command
 * that reproduces a session all derive from this table. `--help` loads it, so it must stay plain data.
 */

import { DRIFT_KINDS } from "@dhelix-e2e/fixtures/replay";
import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire";
import { NETWORK_MODES, SANDBOX_MODES } from "@dhelix-e2e/sandbox";
import { DEFAULT_AGENT } from "./agent.ts";
import { BROWSER_MODES } from "./browser.ts";
import { MODES } from "./mode.ts";
import type { Rates } from "./spend.ts";

/** The kinds of value that an option may take, each with its type once it has been read. */
interface ValueTypes {
  switch: boolean;
  text: string;
  /** The name of an environment variable. */
  variable: string;
  /** A flag takes them with commas. */
  names: string[];
  /** They may hold commas, so a flag is repeated for each. */
  texts: string[];
  /** TCP ports. A flag is repeated for each. */
  ports: number[];
  count: number;
  turn: number;
  /** Milliseconds. Users write it with its unit. */
  duration: number;
  /** With its unit, such as `4G`. */
  size: string;
  dollars: number;
  /** By model. */
  prices: Record<string, Rates>;
  /** Environment variables. Null stands for the value that the shell has. */
  environment: Record<string, string | null>;
}

export type ValueKind = keyof ValueTypes;

/** One row of the table of run options. */
export interface RunOption {
  flag: string;
  help: string;
  /** A kind of value, or the words to choose from. */
  value: ValueKind | readonly string[];
  /** When the command that reproduces a session repeats it: by default always, unless it `picks`. */
  reproduced?: "never" | "in-replay" | "going-live" | "with-cassettes" | "with-service";
  /** By default it stands at the top level of a plan. */
  inPlan?: false | "limits";
  /** A plan gives a path relative to itself. Some options take an id or a URL in its place. */
  path?: "always" | "or-id" | "or-url" | "in-image" | "after-name";
  /** A flag that picks suites replaces all of a plan's suites, and likewise for agents and versions. */
  picks?: "suites" | "agents" | "versions";
  /** It is kept under its own name in the run's settings, where sessions read it. */
  stored?: true;
}

export type OptionTable = Record<string, RunOption>;

type ValueOf<Value extends RunOption["value"]> = Value extends ValueKind
  ? ValueTypes[Value]
  : Value[number];

export type ValuesOf<Table extends OptionTable> = {
  -readonly [Name in keyof Table]?: ValueOf<Table[Name]["value"]>;
};

/** The flags read no exponent, which `String` would give a very small number. */
export const decimal = (amount: number): string =>
  amount.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 20 });

const SELECTION = {
  planFile: {
    flag: "--plan <file>",
    help: "a plan file; other flags outrank it",
    value: "text",
    reproduced: "never",
    inPlan: false,
  },
  ignoreProject: {
    flag: "--ignore-project",
    help: "take no defaults from dhelix-e2e.yaml",
    value: "switch",
    inPlan: false,
  },
  dryRun: {
    flag: "--dry-run",
    help: "check everything, list the sessions and estimate their cost, but start nothing",
    value: "switch",
    reproduced: "never",
    inPlan: false,
  },
  stacks: {
    flag: "--stack <ids>",
    help: 'built-in stacks, or "all"',
    value: "names",
    picks: "suites",
  },
  scenarios: {
    flag: "--scenario <ids>",
    help: 'built-in scenarios, or "all"',
    value: "names",
    picks: "suites",
  },
  suites: {
    flag: "--suite <ids|files>",
    help: "any built-in suite, a suite file, a Harbor task, or a folder or a quoted glob of those",
    value: "names",
    picks: "suites",
    path: "or-id",
  },
  probes: {
    flag: "--probe <ids>",
    help: 'built-in protocol probes, or "all"',
    value: "names",
    picks: "suites",
  },
  drills: {
    flag: "--drill <ids>",
    help: 'built-in drills, their families, or "all"; scripted unless --mode is given',
    value: "names",
    picks: "suites",
  },
  task: {
    flag: "--task <text>",
    help: "a one-turn task of your own",
    value: "text",
    picks: "suites",
  },
  repo: {
    flag: "--repo <path|url[#ref]>",
    help: "run the architecture-doc task on this git repository",
    value: "text",
    reproduced: "never",
    path: "or-url",
  },
  agents: {
    flag: "--agent <ids|files>",
    help: `built-in agents, agent files, or "all" (default: ${DEFAULT_AGENT})`,
    value: "names",
    picks: "agents",
    path: "or-id",
  },
  harnesses: {
    flag: "--harness <ids>",
    help: 'agents with their wire protocol fixed, or "all"',
    value: "names",
    picks: "agents",
  },
  agentEnv: {
    flag: "--agent-env <names>",
    help: "variables that hold an agent's login to its vendor",
    value: "names",
    reproduced: "never",
  },
  agentPath: {
    flag: "--agent-path <path>",
    help: "the agent's executable or checkout",
    value: "text",
    reproduced: "never",
    path: "always",
  },
  build: {
    flag: "--build <command>",
    help: "a shell command that builds the agent first, at the top of its repository",
    value: "text",
    reproduced: "never",
  },
  env: {
    flag: "--env <name=value>",
    help: "a variable for the agent; a name alone passes on your own; repeatable",
    value: "environment",
  },
  agentArgs: {
    flag: "--agent-arg <arg>",
    help: "one more argument for the agent's command; repeatable",
    value: "texts",
  },
  against: {
    flag: "--against <ref>",
    help: "also run the agent as it is at this git ref, and answer with the comparison of your checkout against it",
    value: "text",
    picks: "versions",
  },
  versions: {
    flag: "--versions <refs>",
    help: 'run the agent at these git refs, and compare each with the first; "." is your checkout',
    value: "names",
    picks: "versions",
  },
  models: {
    flag: "--model <names>",
    help: "the models; in replay, picks the cassette (default: the suite's, else E2E_MODEL, else gpt-4.1-mini)",
    value: "names",
  },
  repeat: {
    flag: "--repeat <n>",
    help: "sessions for each suite, agent and model (default: 1)",
    value: "count",
    reproduced: "never",
  },
  untilDecided: {
    flag: "--until-decided",
    help: "with --against or --versions, stop repeating once a sequential test decides; --repeat is the most",
    value: "switch",
    reproduced: "never",
    stored: true,
  },
  shard: {
    flag: "--shard <i/n>",
    help: "only the i-th of n parts of the sessions, such as 1/4",
    value: "text",
    reproduced: "never",
  },
} as const satisfies OptionTable;

const REPLIES = {
  mode: {
    flag: "--mode <mode>",
    help: "a model, a cassette or the suite's script (default: live)",
    value: MODES,
  },
  record: { flag: "--record", help: "save each session's cassette", value: "switch" },
  cassettes: {
    flag: "--cassettes <dir>",
    help: "where cassettes are (default: ./recordings, then the shipped ones)",
    value: "text",
    reproduced: "with-cassettes",
    path: "always",
  },
  strict: {
    flag: "--strict",
    help: "in replay, treat drift as divergence",
    value: "switch",
    reproduced: "in-replay",
    stored: true,
  },
  strictOn: {
    flag: "--strict-on <kinds>",
    help: `in replay, only this drift diverges: ${DRIFT_KINDS.join(", ")}, or none`,
    value: "names",
    reproduced: "in-replay",
    stored: true,
  },
  liveFromTurn: {
    flag: "--live-from-turn <n>",
    help: "replay the turns before this one (from 0), then go live",
    value: "turn",
    reproduced: "going-live",
    stored: true,
  },
  liveOnDivergence: {
    flag: "--live-on-divergence",
    help: "replay until the session leaves its cassette, then go live",
    value: "switch",
    reproduced: "going-live",
    stored: true,
  },
  replayModel: {
    flag: "--replay-model <name>",
    help: "picks the cassette when --model names the live model",
    value: "text",
    reproduced: "in-replay",
  },
  volatile: {
    flag: "--volatile <regex>",
    help: "in replay, text that may change; repeat for each rule",
    value: "texts",
    stored: true,
  },
  flakyTool: {
    flag: "--flaky-tool <name[:text]>",
    help: "in replay, a tool whose outcome may flip; repeatable",
    value: "texts",
    stored: true,
  },
  baseUrl: {
    flag: "--base-url <url>",
    help: "an API root or a complete endpoint (default: OPENAI_BASE_URL)",
    value: "text",
    reproduced: "with-service",
  },
  upstreamType: {
    flag: "--upstream-type <type>",
    help: "the service's protocol (default: from the URL, else the agent's own)",
    value: WIRE_IDS,
    reproduced: "with-service",
  },
  apiKeyEnv: {
    flag: "--api-key-env <name>",
    help: "the variable that holds the key (default: that of the service's own vendor)",
    value: "variable",
    reproduced: "with-service",
  },
  apiKeyHeader: {
    flag: "--api-key-header <name>",
    help: "send the key in this header",
    value: "text",
    reproduced: "with-service",
  },
} as const satisfies OptionTable;

const LIMITS = {
  concurrency: {
    flag: "--concurrency <n>",
    help: "sessions at a time (default: 2)",
    value: "count",
    reproduced: "never",
    stored: true,
  },
  maxExchanges: {
    flag: "--max-exchanges <n>",
    help: "a turn fails on reaching this many (default: 50)",
    value: "count",
    inPlan: "limits",
  },
  turnTimeout: {
    flag: "--turn-timeout <duration>",
    help: "for each turn, such as 90s or 2m (default: 180s)",
    value: "duration",
    inPlan: "limits",
  },
  commandTimeout: {
    flag: "--command-timeout <duration>",
    help: "for each build or test command (default: 120s)",
    value: "duration",
    inPlan: "limits",
  },
  sessionTimeout: {
    flag: "--session-timeout <duration>",
    help: "for each session (default: 30m)",
    value: "duration",
    inPlan: "limits",
  },
  patience: {
    flag: "--patience <duration>",
    help: "how long a queued run waits for a service that has gone down (default: 30m)",
    value: "duration",
    reproduced: "never",
    stored: true,
  },
  sessionTokens: {
    flag: "--session-tokens <n>",
    help: "cancel a session that has used this many live tokens",
    value: "count",
    inPlan: "limits",
  },
  sessionCost: {
    flag: "--session-cost <usd>",
    help: "cancel a session that has cost this much",
    value: "dollars",
    inPlan: "limits",
  },
  runTokens: {
    flag: "--run-tokens <n>",
    help: "cancel a run that has used this many live tokens",
    value: "count",
    inPlan: "limits",
  },
  runCost: {
    flag: "--run-cost <usd>",
    help: "cancel a run that has cost this much",
    value: "dollars",
    inPlan: "limits",
  },
  prices: {
    flag: "--price <model=in/out[/cached[/written]]>",
    help: "US dollars for a million tokens, in place of the listed price; repeatable",
    value: "prices",
  },
  memory: {
    flag: "--memory <size>",
    help: "a session fails on using more (default: 8G)",
    value: "size",
    inPlan: "limits",
    stored: true,
  },
  disk: {
    flag: "--disk <size>",
    help: "a session fails on writing more (default: 20G)",
    value: "size",
    inPlan: "limits",
    stored: true,
  },
  processes: {
    flag: "--processes <n>",
    help: "a session fails on running more at once (default: 1024)",
    value: "count",
    inPlan: "limits",
    stored: true,
  },
  network: {
    flag: "--network <mode>",
    help: "none leaves only the gateway (default: isolated, and none for drills)",
    value: NETWORK_MODES,
    stored: true,
  },
  allowPorts: {
    flag: "--allow-port <n>",
    help: "let sessions reach this port of the host's loopback; repeat it for more",
    value: "ports",
    stored: true,
  },
  image: {
    flag: "--image <ref>",
    help: "run sessions and checks in this OCI image: docker://NAME, oci:DIR:TAG or docker-archive:FILE",
    value: "text",
    path: "in-image",
    stored: true,
  },
  sandbox: {
    flag: "--sandbox <mode>",
    help: "auto does without one only for scripts and shipped cassettes (default: auto)",
    value: SANDBOX_MODES,
    stored: true,
  },
} as const satisfies OptionTable;

const HARBOR = {
  baseImages: {
    flag: "--base-image <from=ref>",
    help: "build a task on the image REF where it names FROM; repeat it for more",
    value: "texts",
    path: "after-name",
  },
  sharedChat: {
    flag: "--shared-chat",
    help: "a task's steps are one conversation (default: each is a new chat)",
    value: "switch",
  },
  taskEnv: {
    flag: "--task-env <names>",
    help: "variables of yours that a task.toml may read (default: none)",
    value: "names",
    stored: true,
  },
} as const satisfies OptionTable;

const RESULTS = {
  label: {
    flag: "--label <name>",
    help: "names the run; where a command takes a run, the name means the newest that has it",
    value: "text",
    reproduced: "never",
  },
  judge: {
    flag: "--judge <model>",
    help: "add model-judged ratings, which never change a verdict",
    value: "text",
  },
  plugins: {
    flag: "--plugin <file>",
    help: "a module with checks, rules or report formats of your own; repeatable",
    value: "texts",
    path: "always",
  },
  mutation: {
    flag: "--mutation",
    help: "also plant seeded faults, and report how many the agent's tests catch",
    value: "switch",
  },
  browser: {
    flag: "--browser <mode>",
    help: "whether acceptance steps open pages; one that is not opened is unverified (default: auto)",
    value: BROWSER_MODES,
    stored: true,
  },
  allowUnverified: {
    flag: "--allow-unverified",
    help: "run, and exit 0, although a toolchain is missing",
    value: "switch",
    stored: true,
  },
  out: {
    flag: "--out <dir>",
    help: "also write the reports and evidence here",
    value: "text",
    reproduced: "never",
    path: "always",
  },
} as const satisfies OptionTable;

export const RUN_OPTIONS = { ...SELECTION, ...REPLIES, ...LIMITS, ...HARBOR, ...RESULTS };

/** By their headings in `--help`. */
export const OPTION_GROUPS: Record<string, OptionTable> = {
  "What to run (lists take commas or repeated flags):": SELECTION,
  "Where replies come from:": REPLIES,
  "Limits:": LIMITS,
  "Harbor tasks:": HARBOR,
  "Results:": RESULTS,
};

/** Variables that change how a session goes. The command that reproduces it sets them again. */
export const SESSION_VARIABLES = [
  "E2E_MAX_TOKENS",
  "E2E_MAX_CONTEXT_TOKENS",
  "E2E_STREAM",
  "E2E_TIMEOUT",
];

export type RunOptionName = keyof typeof RUN_OPTIONS;
export type RunOptionValues = ValuesOf<typeof RUN_OPTIONS>;

/** The names of the options whose rows have these fields. */
export type OptionsWith<Fields> = {
  [Name in RunOptionName]: (typeof RUN_OPTIONS)[Name] extends Fields ? Name : never;
}[RunOptionName];

export const OPTION_ROWS = Object.entries(RUN_OPTIONS) as [RunOptionName, RunOption][];
