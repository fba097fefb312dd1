/** Joins the features that a suite asks for to an agent's own set-up. Adapters and agent files both come through here. */
import { isObject, mapStrings, parseJson } from "@dhelix-e2e/base";
import {
  type AgentContext,
  type Feature,
  type Featured,
  fill,
  namesOf,
  valuesFor,
} from "@dhelix-e2e/core";
import { FolderView } from "@dhelix-e2e/sandbox/workspace";
import { layDownSettings, textOfSetting } from "../launch/environment.ts";
import { layDownProgram } from "./programs.ts";

type Settings = Pick<Feature, "files" | "home" | "env">;

/** Objects are merged, also into one that is written as JSON, and lists are joined. Of other values, the later holds. */
function merged(given: unknown, later: unknown): unknown {
  const earlier = typeof given === "string" ? parseJson(given) : given;
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isObject(earlier) || !isObject(later)) return later;
  const changed = Object.entries(later).map(([key, value]) => [key, merged(earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(changed) };
}

/** Text is added to the end of a file, which suits formats such as TOML. */
function mergedFile(earlier: unknown, later: unknown): unknown {
  const areTexts = typeof earlier === "string" && typeof later === "string";
  return areTexts ? `${earlier}\n${later}` : merged(earlier, later);
}

function joined(
  layers: readonly Settings["files"][],
  join: (earlier: unknown, later: unknown, name: string) => unknown,
): Record<string, unknown> {
  const all: Record<string, unknown> = {};
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    all[name] = join(all[name], value, name);
  }
  return all;
}

/** A placeholder may also be a key, as the name of a server is. */
export function filled<Value>(value: Value, values: Record<string, string>): Value {
  const escaped = mapStrings(values, (text) => JSON.stringify(text).slice(1, -1));
  return JSON.parse(fill(JSON.stringify(value), escaped));
}

export interface SwitchedOn {
  env: Record<string, string>;
  /** The agent's command, as the features change it. */
  command(words: readonly string[]): string[];
}

/** Lays down the files of the agent and of its features. `session` has the placeholders that every feature may use. */
export function switchOn(
  context: AgentContext,
  agent: Featured,
  own: Settings,
  session: Record<string, string>,
): SwitchedOn {
  const { features: asked = {}, sandbox } = context;
  const features = namesOf(asked).map((name): Feature => {
    const program = layDownProgram(name, asked, sandbox);
    const values = { ...session, ...valuesFor(name, asked, agent), ...(program && { program }) };
    return filled(agent.features?.[name] ?? {}, values);
  });
  const layersOf = (field: keyof Settings): Settings["files"][] =>
    [own, ...features].map((one) => one[field]);

  const { workspace, home } = sandbox.host;
  const withStartingFile = (earlier: unknown, later: unknown, path: string): unknown =>
    mergedFile(earlier ?? new FolderView(workspace).readText(path), later);
  layDownSettings(joined(layersOf("files"), withStartingFile), workspace);
  layDownSettings(joined(layersOf("home"), mergedFile), home);

  const variables = Object.entries(joined(layersOf("env"), merged));
  const dropped = features.flatMap(({ dropArgs = [] }) => dropArgs);
  const added = [...features, context].flatMap(({ args = [] }) => args);
  return {
    env: Object.fromEntries(variables.map(([name, value]) => [name, textOfSetting(value)])),
    command(words) {
      const kept = words.filter((word) => !dropped.includes(word));
      // What follows "--" is no option.
      return kept.toSpliced(kept.includes("--") ? kept.indexOf("--") : kept.length, 0, ...added);
    },
  };
}
