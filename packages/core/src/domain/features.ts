/** What an agent can be set up to do: what a suite asks for, and what an agent's file or adapter says of it. */
import type { JsonObject } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { mcpServerField } from "./mcp.ts";

/** The kinds of tool that a script can call, and that a rule or a hook can name. */
export const TOOL_NEEDS = ["read", "write", "edit", "search", "run", "delegate"] as const;
export type ToolNames = Partial<Record<(typeof TOOL_NEEDS)[number], string>>;

/** It is filled into settings of any format, so it holds nothing that would need an escape. */
const plainWords = z.string().regex(/^\w[\w ./:-]*$/, "may hold letters, digits and . / : _ -");
const tool = z.enum(TOOL_NEEDS);
const nothing = z.strictObject({});

export const featuresField = z
  .strictObject({
    allowCommand: z
      .strictObject({ command: plainWords.describe("The program, such as `echo`.") })
      .describe(
        "Only one program may run unasked. The user says no to all else, unless the turn has `permission: allow`.",
      ),
    denyTool: z
      .strictObject({ tool: tool.describe("The kind of tool.") })
      .describe("One of the agent's tools is forbidden. A script calls it all the same."),
    readOnly: nothing.describe(
      "The agent changes nothing unasked. The user says no, unless the turn has `permission: allow`.",
    ),
    blockingHook: z
      .strictObject({
        tool: tool.describe("The kind of tool."),
        reason: nonEmptyText.optional().describe("What the hook prints."),
      })
      .describe("A hook runs before a tool, and exits with 2."),
    mcp: mcpServerField.describe(
      "The agent has a scripted MCP server, which needs `node` on the session's PATH.",
    ),
    delegate: nothing.describe("The agent can start sub-agents. The step `delegate` implies it."),
    images: nothing.describe(
      "An image that is read, or that comes from the MCP server, reaches the model.",
    ),
    compact: nothing.describe("A turn with `use: compact` compacts the conversation."),
    changeModel: z
      .strictObject({ to: plainWords.describe("The model to change to.") })
      .describe("A turn with `use: changeModel` changes the model."),
  })
  .partial();
export type AskedFeatures = z.infer<typeof featuresField>;
export type FeatureName = keyof AskedFeatures;
export const featureName = featuresField.keyof();

/** How one feature is switched on. Its texts may hold placeholders. */
export interface Feature {
  /** By path in the workspace. What is not text is written as JSON. */
  files?: Record<string, string | JsonObject>;
  home?: Record<string, string | JsonObject>;
  env?: Record<string, string | JsonObject>;
  args?: string[];
  /** Words to take out of the agent's command. */
  dropArgs?: string[];
  /** What the user types in a turn that uses it. */
  prompt?: string;
  /** What `{tool}` becomes, where that is not the tool's name. It then works for these kinds alone. */
  toolNames?: ToolNames;
}

/** What an agent has of these. */
export interface Featured {
  features?: Partial<Record<FeatureName, Feature>>;
  /** Its own tool of each kind, as far as that is known before it starts. */
  toolNames?: ToolNames;
}

/** The parts of a suite that ask for features. */
interface Asking {
  features?: AskedFeatures;
  needs?: readonly string[];
  turns: readonly { use?: FeatureName; prompt: string }[];
}

const LACKING: Record<FeatureName, string> = {
  allowCommand: "rule that allows a command",
  denyTool: "rule that forbids a tool",
  readOnly: "read-only mode",
  blockingHook: "hook that blocks a call",
  mcp: "setting for an MCP server",
  delegate: "sub-agents",
  images: "way to show the model an image",
  compact: "command that compacts the conversation",
  changeModel: "command that changes the model",
};

/** Leaves a shell's variable, which has a dollar sign, and a template's, which has two braces on each side. */
export const PLACEHOLDER = /(?<!\$|\{(?=\{\w+\}\}))\{(\w+)\}/g;

/** One pass, so that a prompt which holds `{dir}` stays as it was written. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(PLACEHOLDER, (whole, key: string) =>
    Object.hasOwn(values, key) ? `${values[key]}` : whole,
  );
}

export const namesOf = (asked: AskedFeatures = {}): FeatureName[] =>
  featureName.options.filter((name) => asked[name] !== undefined);

/** The placeholders that the suite gives a feature. `tool` is absent if the agent has no name for that kind. */
export function valuesFor(
  name: FeatureName,
  asked: AskedFeatures,
  agent: Featured,
): Record<string, string> {
  const { tool: kind, ...given }: JsonObject = asked[name] ?? {};
  const names: JsonObject = agent.features?.[name]?.toolNames ?? agent.toolNames ?? {};
  const values = Object.entries({ ...given, tool: names[`${kind}`] });
  return Object.fromEntries(
    values.filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}

/** Why the agent cannot be set up as the suite asks, if it cannot. It needs no running agent. */
export function missingFeature(suite: Asking, agent: Featured): string | undefined {
  const asked = suite.features ?? {};
  for (const name of namesOf(asked)) {
    const feature = agent.features?.[name];
    if (!feature) return `it has no ${LACKING[name]}`;
    const { tool: kind }: JsonObject = asked[name] ?? {};
    if (kind && valuesFor(name, asked, agent).tool === undefined) {
      return `it has no ${kind} tool that its ${LACKING[name]} is known to cover`;
    }
    const isUsed = suite.turns.some(({ use }) => use === name);
    if (isUsed && feature.prompt === undefined) return `it has no prompt that uses ${name}`;
    const isOnlyTyped = Object.keys(feature).join() === "prompt";
    // A suite with no turns gets them later.
    if (isOnlyTyped && !isUsed && suite.turns.length > 0)
      return `its ${name} takes a prompt, and no turn uses it`;
  }
  return undefined;
}

/** The suite as one agent meets it: with that agent's prompts, and with its sub-agents switched on if they are needed. */
export function withOwnFeatures<Suite extends Asking>(suite: Suite, agent: Featured): Suite {
  const delegates = suite.needs?.includes("delegate") && agent.features?.delegate;
  const features = delegates ? { ...suite.features, delegate: {} } : suite.features;
  if (!features) return suite;
  const turns = suite.turns.map((turn) => {
    const typed = turn.use && agent.features?.[turn.use]?.prompt;
    if (!turn.use || !typed) return turn;
    return { ...turn, prompt: fill(typed, valuesFor(turn.use, features, agent)) };
  });
  return { ...suite, features, turns };
}

/** Under these, the agent is started so that it asks, and the user says no unless a turn says otherwise. */
export const limitsConsent = ({ features }: Asking): boolean =>
  features?.allowCommand !== undefined || features?.readOnly !== undefined;

/** An agent may stop offering a tool that is forbidden. A model can still call it, and so does a script. */
export function forbiddenTools({ features = {} }: Asking, { toolNames = {} }: Featured): string[] {
  const changing = features.readOnly ? (["write", "edit", "run"] as const) : [];
  return [features.denyTool?.tool, ...changing].flatMap((kind) => (kind && toolNames[kind]) ?? []);
}

/** Globs of the workspace files that the features lay down. */
export function featureFiles({ features: asked }: Asking, { features }: Featured): string[] {
  const paths = namesOf(asked).flatMap((name) => Object.keys(features?.[name]?.files ?? {}));
  return paths.map((path) => path.replace(/\{\w+\}/g, "*"));
}
