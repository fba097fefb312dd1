/** Gives a script's numbers to those arguments of a tool that say what they count. No other number is guessed. */
import { asString, type JsonObject } from "@dhelix-e2e/base";
import type { ScriptAction, ToolSpec } from "@dhelix-e2e/fixtures";
import { slotsOf, typeOf } from "./fitting.ts";

/** The place of the tool's first number that has such a name, and such a unit in its name or description. */
function placeOf({ parameters }: ToolSpec, name: RegExp, unit: RegExp): string | undefined {
  return slotsOf(parameters ?? {})
    .filter(({ schema, inList }) => !inList && /integer|number/.test(typeOf(schema)))
    .find(
      ({ place, schema }) =>
        name.test(place) && unit.test(`${place} ${asString(schema.description)}`),
    )?.place;
}

function rangeFor([first, last]: [number, number], tool: ToolSpec): JsonObject {
  const [start, end, count] = [/offset|start/i, /end/i, /limit|count|lines/i].map((name) =>
    placeOf(tool, name, /line/i),
  );
  if (!start) return {};
  return { [start]: first, ...(end ? { [end]: last } : count && { [count]: last - first + 1 }) };
}

function limitFor(timeoutMs: number, tool: ToolSpec): JsonObject {
  const inMs = placeOf(tool, /timeout/i, /milli|(?:\b|_)ms\b/i);
  if (inMs) return { [inMs]: timeoutMs };
  const inSeconds = placeOf(tool, /timeout/i, /sec/i);
  return inSeconds ? { [inSeconds]: Math.ceil(timeoutMs / 1000) } : {};
}

export function numbersFor(action: ScriptAction, tool: ToolSpec): JsonObject {
  if (action.verb === "read" && action.lines) return rangeFor(action.lines, tool);
  return action.verb === "run" && action.timeoutMs ? limitFor(action.timeoutMs, tool) : {};
}
