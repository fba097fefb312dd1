/** The ways in which a tool's schema could take a kind of work. Names only put them in order. */

import {
  ARGUMENT_NAMES,
  KNOWN_TOOLS,
  placeAmong,
  ROLES,
  type Role,
  rulesOf,
  type Slot,
  slotsOf,
  type ToolRule,
  typeOf,
} from "@dhelix-e2e/agents";
import type { JsonObject } from "@dhelix-e2e/base";
import type { ToolSpec } from "@dhelix-e2e/fixtures";

const MAX_SLOTS = 6;
const MAX_CHOICES = 12;
/** How many required texts a guess may leave without a meaning. */
const MAX_UNEXPLAINED = 2;

export interface Guess {
  tool: ToolSpec;
  rule: ToolRule;
  /** The lower, the sooner it is tried. */
  doubt: number;
  /** Its arguments have the usual names, and it needs no others. */
  isUsual: boolean;
  /** Its name holds that of a known tool of this kind. */
  isNamedSo: boolean;
}

/** Every way to take `count` of the slots, in every order. */
function arrangements(slots: readonly Slot[], count: number): Slot[][] {
  if (count === 0) return [[]];
  return slots.flatMap((slot) =>
    arrangements(
      slots.filter((other) => other !== slot),
      count - 1,
    ).map((rest) => [slot, ...rest]),
  );
}

/** A required number may be a limit, which must be high, or an offset, which must be low. */
function numbersFor(slots: readonly Slot[]): JsonObject[] {
  const numbers = slots.filter(
    ({ needed, schema }) =>
      needed && !schema.enum && ["integer", "number"].includes(typeOf(schema)),
  );
  if (numbers.length === 0) return [{}];
  const filled = (valueFor: (slot: Slot) => number): JsonObject =>
    Object.fromEntries(
      numbers.map((slot) => {
        const { minimum = 0, maximum = Number.POSITIVE_INFINITY } = slot.schema;
        return [slot.place, Math.max(Number(minimum), Math.min(Number(maximum), valueFor(slot)))];
      }),
    );
  const withLow = (low: number): JsonObject[] =>
    numbers.map((offset) => filled((slot) => (slot === offset ? low : 100_000)));
  return [filled(() => 100_000), ...withLow(0), ...withLow(1), filled(() => 600)];
}

/** A required choice may pick what the tool does. */
function choicesIn(slots: readonly Slot[]): JsonObject[] {
  const slot = slots.find(({ needed, schema }) => needed && Array.isArray(schema.enum));
  if (!slot) return [{}];
  return [slot.schema.enum]
    .flat()
    .slice(0, MAX_CHOICES)
    .map((value) => ({ [slot.place]: value }));
}

/** Whether a name holds that of a known tool of this kind, as `run_commands` and `view` do. */
function soundsLike(kind: ToolRule["kind"], name: string): boolean {
  const known = Object.keys(KNOWN_TOOLS).filter(
    (one) => rulesOf(KNOWN_TOOLS, one)[0]?.kind === kind,
  );
  return [kind, ...known].some((one) => name.toLowerCase().includes(one));
}

function guessesWith(tool: ToolSpec, kind: ToolRule["kind"], roles: readonly Role[]): Guess[] {
  const slots = slotsOf(tool.parameters ?? {});
  const texts = slots.filter(
    ({ schema }) => typeOf(schema) === "string" && !schema.enum && !schema.const,
  );
  const needed = texts.filter((slot) => slot.needed);
  const likeliest = [...needed, ...texts.filter((slot) => !slot.needed)].slice(0, MAX_SLOTS);
  const places = texts.map(({ place }) => place);
  const others = choicesIn(slots).flatMap((choice) =>
    numbersFor(slots).map((numbers, at) => ({
      isNamedSo: soundsLike(kind, `${tool.name} ${Object.values(choice)}`),
      given: { ...choice, ...numbers },
      at,
    })),
  );
  return arrangements(likeliest, roles.length).flatMap((taken) => {
    const unexplained = needed.filter((slot) => !taken.includes(slot)).length;
    const optional = taken.filter((slot) => !slot.needed).length;
    if (unexplained > (optional > 0 ? 0 : MAX_UNEXPLAINED)) return [];
    const named = roles.map((role, at) => [role, `${taken[at]?.place}`] as const);
    const unusual = named.filter(
      ([role, place]) => place !== placeAmong(places, undefined, ARGUMENT_NAMES[role]),
    ).length;
    const order = taken.map((slot) => texts.indexOf(slot));
    const disorder = order.filter((place, at) => place < (order[at - 1] ?? 0)).length;
    const doubt = 4 * unexplained + 2 * unusual + optional + disorder;
    const forms = formsOf(kind, roles, taken[0]?.inList === true);
    return others.flatMap(({ isNamedSo, given, at }) =>
      forms.map((form, nth) => ({
        tool,
        rule: {
          kind,
          ...Object.fromEntries(named),
          ...(Object.keys(given).length > 0 && { arguments: given }),
          ...form,
        },
        doubt: doubt + at + 6 * nth + (isNamedSo ? 0 : 4),
        isNamedSo,
        isUsual: unusual + unexplained + nth === 0,
      })),
    );
  });
}

/** Few tools refuse an absolute path, and few lists are an argv. */
function formsOf(
  kind: ToolRule["kind"],
  roles: readonly Role[],
  inList: boolean,
): Partial<ToolRule>[] {
  if (kind === "run" && inList) return [{ argv: false }, { argv: true }];
  return roles[0] === "path" ? [{ absolute: true }, { absolute: false }] : [{}];
}

export function guessesAt(kind: ToolRule["kind"], tools: readonly ToolSpec[]): Guess[] {
  const roles = ROLES[kind] ?? [];
  // A command or a search may need a folder. Any text would take one, so that is tried only after a plain text.
  const withFolder = (tool: ToolSpec): Guess[] =>
    guessesWith(tool, kind, [...roles, "path"])
      .filter(({ rule }) => isNeeded(tool, rule.path))
      .map((guess) => ({ ...guess, doubt: guess.doubt + 5 }));
  return [
    ...tools.flatMap((tool) => guessesWith(tool, kind, roles)),
    ...(kind === "run" || kind === "search" ? tools.flatMap(withFolder) : []),
  ].sort((one, other) => one.doubt - other.doubt);
}

const isNeeded = ({ parameters = {} }: ToolSpec, place: string | undefined): boolean =>
  slotsOf(parameters).some((slot) => slot.place === place && slot.needed);
