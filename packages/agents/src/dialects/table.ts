import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  asObject,
  asString,
  type JsonObject,
  mapStrings,
  parseJson,
  sha256,
  shellLine,
  unique,
} from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import type { ToolDialect, WorkspaceReader } from "@dhelix-e2e/core";
import { patchActions, TOOL_KINDS, type ToolAction } from "@dhelix-e2e/core/checks";
import type { ActionEncoder, ScriptAction, ToolCallItem, ToolSpec } from "@dhelix-e2e/fixtures";
import { UnplayableScript } from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import { fitted, type Leaf, leavesOf, placeAmong, type Slot, slotsOf, typeOf } from "./fitting.ts";
import { failedInKnownForm, type OutcomeReader } from "./known.ts";
import { numbersFor } from "./numbers.ts";
import { commandFor, patchFor } from "./stand-ins.ts";

/** The names under which known agents take each neutral argument, most common first. */
export const ARGUMENT_NAMES = {
  path: [
    "path",
    "file_path",
    "filePath",
    "filepath",
    "file",
    "filename",
    "dir_path",
    "workdir",
    "cwd",
  ],
  content: ["content", "file_text", "text", "contents"],
  old: ["old_string", "oldString", "old_str", "oldText", "old"],
  new: ["new_string", "newString", "new_str", "newText", "new"],
  pattern: ["pattern", "query", "regex"],
  command: ["command", "cmd"],
  patch: ["patch", "patchText", "input"],
  prompt: ["prompt", "message", "task"],
};
export type Role = keyof typeof ARGUMENT_NAMES;
export type Call = Pick<ToolCallItem, "name" | "arguments">;

const placeField = nonEmptyText.optional();

/** One thing that a tool does and, where they are unusual, the places of its arguments. A patch may write, edit and delete, and `image` reads images alone. */
export const toolRule = z.strictObject({
  kind: z
    .enum([...TOOL_KINDS, "patch", "image"])
    .describe(
      "What the tool does. A `patch` may write, edit and delete, and `image` reads images alone.",
    ),
  path: placeField.describe(
    "The argument that takes the path. Here and below, a dot leads into an object, and lists need no mention.",
  ),
  content: placeField.describe("The argument that takes a file's text."),
  old: placeField.describe("The argument that takes the text to replace."),
  new: placeField.describe("The argument that takes the text to put in its place."),
  pattern: placeField.describe("The argument that takes what to search for."),
  command: placeField.describe("The argument that takes the command."),
  patch: placeField.describe("The argument that takes the patch."),
  prompt: placeField.describe("The argument that takes a sub-agent's task."),
  arguments: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Fixed values for other arguments. A required number must be given here."),
  absolute: z.boolean().optional().describe("It takes only absolute paths."),
  argv: z.boolean().optional().describe("Its list holds the words of one command."),
  createsOnly: z.boolean().optional().describe("It cannot replace a file."),
});
export type ToolRule = z.infer<typeof toolRule>;

/** What a user says of tools, by name. */
export const toolsField = z
  .record(z.string(), z.union([toolRule.shape.kind, toolRule, z.array(toolRule).min(1)]))
  .default({});

/** By tool name; a function reads a call that no rule can describe. A script uses the first offered tool that fits. */
export type ToolTable = Readonly<
  Record<string, ToolRule | ToolRule[] | ((input: string) => ToolAction[])>
>;

/** What a call of each kind must say. A call does one thing for each value of the first. */
export const ROLES: Partial<Record<ToolRule["kind"], readonly [Role, ...Role[]]>> = {
  run: ["command"],
  read: ["path"],
  write: ["path", "content"],
  edit: ["path", "old", "new"],
  search: ["pattern"],
  patch: ["patch"],
  image: ["path"],
  delegate: ["prompt"],
};

const IMAGE_FILE = /\.(png|jpe?g|gif|webp)$/i;

const entryOf = (table: ToolTable, name: string): ToolTable[string] =>
  (Object.hasOwn(table, name) && table[name]) || [];

export function rulesOf(table: ToolTable, name: string): ToolRule[] {
  const entry = entryOf(table, name);
  return typeof entry === "function" ? [] : [entry].flat();
}

function textsFor(role: Role, rule: ToolRule, leaves: readonly Leaf[]): Leaf[] {
  const texts = leaves.filter(({ value }) => typeof value === "string");
  const places = unique(texts.map(({ place }) => place));
  const place = placeAmong(places, rule[role], ARGUMENT_NAMES[role]);
  return texts.filter((leaf) => leaf.place === place);
}

/** Of a tool's rules, the one whose choosing arguments the call has, and whose roles it fills best. */
function ruleFor(rules: readonly ToolRule[], leaves: readonly Leaf[]): ToolRule | undefined {
  const isChosen = (rule: ToolRule): boolean =>
    Object.entries(rule.arguments ?? {}).every(
      ([place, value]) =>
        rules.every((other) => isDeepStrictEqual(other.arguments?.[place] ?? value, value)) ||
        leaves.some((leaf) => leaf.place === place && leaf.value === value),
    );
  const fit = (rule: ToolRule): number =>
    (ROLES[rule.kind] ?? []).reduce(
      (sum, role) => sum + (textsFor(role, rule, leaves).length > 0 ? 1 : -1),
      0,
    );
  return rules.filter(isChosen).sort((one, other) => fit(other) - fit(one))[0];
}

/** Unless the rule says, a list is an argv if it begins with a lone word, as `["bash", "-c", "ls -l"]` does. */
function asCommands(texts: Leaf[], { argv }: ToolRule): Leaf[] {
  const [first] = texts;
  if (!first?.inList) return texts;
  if (!(argv ?? !/\s/.test(`${first.value}`))) return texts;
  return [{ ...first, value: shellLine(texts.map(({ value }) => `${value}`)) }];
}

function interpret(table: ToolTable, call: ToolCallItem): ToolAction[] {
  const entry = entryOf(table, call.name);
  const args = asObject(parseJson(call.arguments));
  if (typeof entry === "function") return entry(asString(args.input) || call.arguments);
  const leaves = leavesOf(args);
  const rule = ruleFor([entry].flat(), leaves);
  if (!rule) return [{ kind: "other" }];
  const kind = rule.kind === "image" ? "read" : rule.kind;
  if (kind === "patch") {
    const patches = textsFor("patch", rule, leaves).map(({ value }) => `${value}`);
    return (patches.length > 0 ? patches : [call.arguments]).flatMap((one) => patchActions(one));
  }
  const texts = {
    path: textsFor("path", rule, leaves),
    // The argument that chooses among a tool's rules is often called "command".
    command: kind === "run" ? asCommands(textsFor("command", rule, leaves), rule) : [],
    pattern: textsFor("pattern", rule, leaves),
  };
  const subjects = kind === "run" ? texts.command : kind === "search" ? texts.pattern : texts.path;
  if (subjects.length === 0)
    subjects.push({ place: "", value: undefined, indices: [], inList: false });
  return subjects.map((subject) => {
    const beside = (all: readonly Leaf[]): string | undefined => {
      const isBeside = ({ indices }: Leaf): boolean =>
        indices.every((index, at) => index === (subject.indices[at] ?? index));
      return (all === subjects ? subject : all.find(isBeside))?.value as string | undefined;
    };
    const { path, command, pattern } = texts;
    return { kind, path: beside(path), command: beside(command), pattern: beside(pattern) };
  });
}

/** How known agents say so, in the description of the argument. */
function asksForAbsolutePath({ description }: JsonObject): boolean {
  const about = asString(description);
  return (
    /absolute|full path/i.test(about) && !/relative or absolute|absolute or relative/i.test(about)
  );
}

/** Words neutral values as a call of the tool. Throws UnplayableScript. */
export function callOf(
  { name, parameters }: ToolSpec,
  rule: ToolRule,
  values: Partial<Record<Role, string>>,
  workspace: string,
): Call {
  if (rule.kind === "patch" && !parameters) return { name, arguments: values.patch ?? "" };
  // Some agents want a name for each sub-agent, and refuse one that is taken.
  const task = sha256(values.prompt ?? "").slice(0, 8);
  const given = mapStrings(rule.arguments ?? {}, (text) => text.replaceAll("{task}", task));
  const placed = new Map(Object.entries(given));
  const slots = slotsOf(parameters ?? {}).filter(({ schema }) => typeOf(schema) === "string");
  const places = slots.map(({ place }) => place);
  const slotFor = (role: Role): Slot | undefined =>
    slots[places.indexOf(placeAmong(places, rule[role], ARGUMENT_NAMES[role]) ?? "")];
  const unplayable = (problem: string, fields: string): UnplayableScript =>
    new UnplayableScript(
      `${problem} Say so in an agent file, as in tools: { ${name}: { kind: ${rule.kind}, ${fields} } }.`,
    );
  // A command or a search that must be given a folder gets the workspace.
  const folder = slotFor("path");
  const wanted =
    folder?.needed && !placed.has(folder.place) ? { ...values, path: values.path ?? "." } : values;
  for (const [role, value] of Object.entries(wanted) as [Role, string][]) {
    const slot = slotFor(role);
    const free = places.filter((place) => !placed.has(place));
    if (!slot && free.length > 0 && rule[role] === undefined) {
      const problem = `The script cannot tell which argument of ${name} takes the ${role}: ${free.join(", ")}.`;
      throw unplayable(problem, `${role}: ${free[0]}`);
    }
    const place = slot?.place ?? rule[role] ?? `${ARGUMENT_NAMES[role][0]}`;
    if (role === "path" && (rule.absolute ?? asksForAbsolutePath(slot?.schema ?? {}))) {
      placed.set(place, posix.resolve(workspace, value));
    } else placed.set(place, role === "command" && rule.argv ? ["sh", "-c", value] : value);
  }
  const { args, lacking } = fitted(parameters ?? {}, placed);
  if (lacking.length === 0) return { name, arguments: JSON.stringify(args) };
  const problem = `${name} requires "${lacking[0]}", and the script has no value for it.`;
  throw unplayable(problem, `arguments: { ${lacking[0]}: VALUE }`);
}

/** Of the tools that list files, some take only a folder. */
function takesPattern({ parameters }: ToolSpec, rule: ToolRule): boolean {
  const places = slotsOf(parameters ?? {}).map(({ place }) => place);
  return placeAmong(places, rule.pattern, ARGUMENT_NAMES.pattern) !== undefined;
}

function mcpCallOf(action: ScriptAction & { verb: "mcp" }, offered: readonly ToolSpec[]): Call {
  const tool = offered.find(({ description }) => description.includes(action.mark));
  if (tool) return { name: tool.name, arguments: action.arguments };
  throw new UnplayableScript(`The agent does not offer the model the MCP tool ${action.tool}.`);
}

function encoder(table: ToolTable, workspace: string, read: WorkspaceReader): ActionEncoder {
  return (action, offered) => {
    const worded = (
      kind: ToolRule["kind"],
      values: Partial<Record<Role, string>>,
    ): Call | undefined => {
      const fits = (rule: ToolRule): boolean =>
        rule.kind === kind && !(rule.createsOnly && read(values.path ?? "") !== undefined);
      for (const name of Object.keys(table)) {
        const tool = offered.find((candidate) => candidate.name === name);
        const rule = tool && rulesOf(table, name).find(fits);
        if (!tool || !rule || (kind === "list" && !takesPattern(tool, rule))) continue;
        const filled = { ...rule, arguments: { ...rule.arguments, ...numbersFor(action, tool) } };
        return callOf(tool, filled, values, workspace);
      }
      return undefined;
    };
    if (action.verb === "mcp") return mcpCallOf(action, offered);
    if (action.verb === "delegate") return worded("delegate", { prompt: action.prompt });
    const {
      verb,
      lines: _lines,
      timeoutMs: _limit,
      ...values
    } = { lines: 0, timeoutMs: 0, ...action };
    const readsImage = action.verb === "read" && IMAGE_FILE.test(action.path);
    const changesFile = action.verb === "write" || action.verb === "edit";
    return (
      (readsImage ? worded("image", values) : undefined) ??
      worded(verb === "find" ? "list" : verb, values) ??
      (changesFile ? worded("patch", { patch: patchFor(action, read) }) : undefined) ??
      worded("run", { command: commandFor(action, read) })
    );
  };
}

/** `failure` matches the text of a failed tool's result, and `otherwise` judges one of which nothing else is known. */
export function tableDialect(
  table: ToolTable,
  failure?: RegExp,
  otherwise: OutcomeReader = failedInKnownForm,
): ToolDialect {
  return {
    interpret: (call) => interpret(table, call),
    knows: (name) => Object.hasOwn(table, name),
    kindsOf: (name) => rulesOf(table, name).map(({ kind }) => kind),
    encoder: (workspace, read = (): undefined => undefined) => encoder(table, workspace, read),
    // Some agents call a command successful whatever its exit code, which then shows only in the text.
    failed: (result, reported) => failure?.test(result.text) || (reported ?? otherwise(result)),
  };
}
