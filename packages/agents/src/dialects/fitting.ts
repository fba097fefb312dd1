/**
 * Puts values into a tool's arguments, and takes them out again, whatever the shape of its schema. A place is named by
 * the properties that lead to it, with lists left unsaid: `files.path` is the `path` of each entry in `files`.
 */

import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  valueAt,
} from "@dhelix-e2e/base";

/** A place in a schema that takes one value. */
export interface Slot {
  place: string;
  schema: JsonObject;
  /** Whether a call must give it, and the schema has no value for it. */
  needed: boolean;
  inList: boolean;
}

/** A value in a call's arguments. `indices` are its positions in the lists on the way. */
export interface Leaf {
  place: string;
  value: unknown;
  indices: number[];
  inList: boolean;
}

/** A schema may refer to itself, and arguments are untrusted. */
const MAX_DEPTH = 8;
const PROSE = "A scripted step";

const below = (place: string, name: string): string => (place === "" ? name : `${place}.${name}`);
const isBelow = (place: string, above: string): boolean => place.startsWith(`${above}.`);
const requires = ({ required }: JsonObject, name: string): boolean =>
  [required].flat().includes(name);
const branchesOf = ({ anyOf, oneOf, allOf }: JsonObject): JsonObject[] =>
  asObjects(anyOf ?? oneOf ?? allOf);

export function typeOf({ type, properties, items }: JsonObject): string {
  const named = [type].flat().map((one) => asString(one).toLowerCase());
  const implied = properties ? "object" : items ? "array" : "string";
  return named.includes("string") ? "string" : named.find((one) => one !== "null") || implied;
}

/** Follows a reference, and takes the first form of a choice that is not null. */
function resolved(schema: JsonObject, root: JsonObject, depth = 0): JsonObject {
  const { $ref, anyOf: _any, oneOf: _one, allOf: _all, ...own } = schema;
  const meant =
    typeof $ref === "string"
      ? asObject(valueAt(root, $ref.split("/").slice(1)))
      : branchesOf(schema).find(({ type }) => type !== "null");
  return meant && depth < MAX_DEPTH ? { ...resolved(meant, root, depth + 1), ...own } : schema;
}

/** A strict schema requires every argument, and marks an optional one in one of these ways. */
function allowsNull(schema: JsonObject): boolean {
  const { type, nullable } = schema;
  return nullable === true || [type].flat().includes("null") || branchesOf(schema).some(allowsNull);
}

/** The value that a schema itself gives an argument of which the caller has nothing to say. */
function defaultOf(schema: JsonObject): unknown {
  return schema.const ?? schema.default ?? (allowsNull(schema) ? null : undefined);
}

export function slotsOf(root: JsonObject): Slot[] {
  const walk = (given: JsonObject, slot: Omit<Slot, "schema">, depth: number): Slot[] => {
    if (depth > MAX_DEPTH) return [];
    const schema = resolved(given, root);
    const needed = slot.needed && [given, schema].every((one) => defaultOf(one) === undefined);
    if (typeOf(schema) === "array") {
      return walk(asObject(schema.items), { ...slot, needed, inList: true }, depth + 1);
    }
    if (depth > 0 && typeOf(schema) !== "object") return [{ ...slot, needed, schema }];
    return Object.entries(asObject(schema.properties)).flatMap(([name, inner]) => {
      const place = below(slot.place, name);
      const next = { place, needed: needed && requires(schema, name), inList: false };
      return walk(asObject(inner), next, depth + 1);
    });
  };
  return walk(root, { place: "", needed: true, inList: false }, 0);
}

export function leavesOf(value: unknown, place = "", indices: number[] = [], depth = 0): Leaf[] {
  if (depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) {
    return value
      .flatMap((entry, at) => leavesOf(entry, place, [...indices, at], depth + 1))
      .map((leaf) => (leaf.place === place ? { ...leaf, inList: true } : leaf));
  }
  if (!isObject(value)) return [{ place, value, indices, inList: false }];
  return Object.entries(value).flatMap(([name, inner]) =>
    leavesOf(inner, below(place, name), indices, depth + 1),
  );
}

/** The place that a name means: the one so called, else one whose last part is, else one below it. */
export function placeAmong(
  places: readonly string[],
  name: string | undefined,
  usualNames: readonly string[],
): string | undefined {
  const called = (among: readonly string[], names: readonly string[]): string | undefined =>
    names.find((one) => among.includes(one)) ??
    names.flatMap((one) => among.filter((place) => place.endsWith(`.${one}`)))[0];
  if (name === undefined) return called(places, usualNames);
  const inner = places.filter((place) => isBelow(place, name));
  return called(places, [name]) ?? called(inner, usualNames) ?? inner[0];
}

/** No number is harmless, since it may be a limit or an offset. */
function harmlessValue(schema: JsonObject): unknown {
  const [listed] = [schema.enum ?? schema.examples].flat();
  if (listed !== undefined) return listed;
  if (typeOf(schema) === "boolean") return false;
  if (typeOf(schema) !== "string") return undefined;
  const { minLength = 0, maxLength = Number.POSITIVE_INFINITY } = schema;
  return PROSE.padEnd(Math.min(Number(minLength), 1000), ".").slice(0, Number(maxLength));
}

/** Arguments with the values at their places, and a harmless one wherever else the schema requires one. */
export function fitted(
  root: JsonObject,
  values: ReadonlyMap<string, unknown>,
): { args: JsonObject; lacking: string[] } {
  const lacking: string[] = [];
  // Given values come first and in their order, as a model would write them.
  const rank = (place: string): number => {
    const at = [...values.keys()].findIndex((one) => one === place || isBelow(one, place));
    return at < 0 ? values.size : at;
  };
  const leadsToValue = (place: string): boolean => rank(place) < values.size;
  const objectAt = (schema: JsonObject, place: string, depth: number): JsonObject =>
    Object.fromEntries(
      Object.entries(asObject(schema.properties))
        .filter(([name]) => requires(schema, name) || leadsToValue(below(place, name)))
        .sort(([one], [other]) => rank(below(place, one)) - rank(below(place, other)))
        .map(([name, inner]) => [name, valueFor(asObject(inner), below(place, name), depth + 1)]),
    );
  const valueFor = (given: JsonObject, place: string, depth: number): unknown => {
    const schema = resolved(given, root);
    const type = depth > MAX_DEPTH ? "none" : typeOf(schema);
    const value = values.get(place);
    if (value !== undefined && (type !== "array" || typeof value !== "string")) return value;
    const isLeft = !leadsToValue(place);
    const own = [given, schema].map(defaultOf).find((one) => one !== undefined);
    if (isLeft && own !== undefined) return own;
    if (type === "object") return objectAt(schema, place, depth);
    if (type === "array") {
      return isLeft && !schema.minItems ? [] : [valueFor(asObject(schema.items), place, depth + 1)];
    }
    const harmless = harmlessValue(schema);
    if (harmless === undefined) lacking.push(place);
    return harmless;
  };
  const args = objectAt(resolved(root, root), "", 0);
  const isPlaced = (place: string): boolean =>
    Object.keys(args).some((name) => name === place || isBelow(place, name));
  const undeclared = [...values].filter(([place]) => !isPlaced(place));
  return { args: { ...Object.fromEntries(undeclared), ...args }, lacking };
}
