/** Gives a script's numbers to those arguments of a tool that say what they count. No other number is guessed. */
import { asString, type JsonObject } from "@dhelix-e2e/base";
import type { ScriptAction, ToolSpec } from "@dhelix-e2e/fixtures";
import { type Slot, slotsOf, typeOf } from "./fitting.ts";

const numbersOf = ({ parameters }: ToolSpec): Slot[] =>
  slotsOf(parameters ?? {}).filter(
    ({ schema, inList }) => !inList && /integer|number/.test(typeOf(schema)),
  );

/** Its name, as words, and then its description. */
const wordsOf = ({ place, schema }: Slot): string =>
  `${place.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ")} ${asString(schema.description)}`;

function rangeFor([first, last]: [number, number], tool: ToolSpec): JsonObject {
  const lines = numbersOf(tool).filter((slot) => /line/i.test(wordsOf(slot)));
  const named = (name: RegExp): string | undefined =>
    lines.find(({ place }) => name.test(place))?.place;
  const [start, end, count] = [/offset|start/i, /end/i, /limit|count|lines/i].map(named);
  if (!start) return {};
  return { [start]: first, ...(end ? { [end]: last } : count && { [count]: last - first + 1 }) };
}

/** The first unit that is named is the argument's own. */
function limitFor(timeoutMs: number, tool: ToolSpec): JsonObject {
  const slot = numbersOf(tool).find(({ place }) => /timeout/i.test(place));
  const unit = slot && /\b(?:(milli|ms\b)|sec)/i.exec(wordsOf(slot));
  if (!slot || !unit) return {};
  return { [slot.place]: unit[1] ? timeoutMs : Math.ceil(timeoutMs / 1000) };
}

export function numbersFor(action: ScriptAction, tool: ToolSpec): JsonObject {
  if (action.verb === "read" && action.lines) return rangeFor(action.lines, tool);
  return action.verb === "run" && action.timeoutMs ? limitFor(action.timeoutMs, tool) : {};
}
