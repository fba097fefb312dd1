// Writes the suite's JSON Schema as TypeScript, so that users get its types without zod.

const HEAD = "// Generated from the suite's schema by: npm run docs";
const COMMON_CHECK_FIELDS = ["name", "metric", "advisory", "hardSpot", "case", "mark", "rank"];

const nameOf = (reference: string) =>
  reference.replace(/^.*\/|^_+/g, "").replace(/^_*(.)/, (_, first) => first.toUpperCase());

function objectType({ properties = {}, required = [], additionalProperties }, without: string[]) {
  const fields = Object.entries(properties)
    .filter(([name]) => !without.includes(name))
    .map(([name, value]) => `${name}${required.includes(name) ? "" : "?"}: ${typeOf(value)}`);
  if (fields.length > 0) return `{ ${fields.join("; ")} }`;
  return `{ [name: string]: ${additionalProperties === false ? "never" : typeOf(additionalProperties)} }`;
}

function typeOf(schema): string {
  if (typeof schema !== "object") return "unknown";
  if (schema.$ref) return nameOf(schema.$ref);
  if (schema.allOf) return schema.allOf.map(typeOf).join(" & ");
  const choices =
    (schema.anyOf ?? schema.oneOf)?.map(typeOf) ??
    ("const" in schema ? [schema.const] : schema.enum)?.map((value) => JSON.stringify(value));
  if (choices) return choices.join(" | ");
  // Only in YAML does text come out as a number.
  const [type = "unknown"] = [schema.type].flat();
  if (type === "object") return objectType(schema, []);
  if (type !== "array") return type === "integer" ? "number" : type;
  const { items } = schema;
  return Array.isArray(items) ? `[${items.map(typeOf).join(", ")}]` : `Array<${typeOf(items)}>`;
}

function checkType(schema): string {
  const checks = schema.oneOf ?? schema.anyOf;
  const common = COMMON_CHECK_FIELDS.map((name) => [name, checks[0].properties[name]]);
  const own = checks.map((check) => `\n  | ${objectType(check, COMMON_CHECK_FIELDS)}`);
  return `${typeOf({ type: "object", properties: Object.fromEntries(common) })} & (${own.join("")}\n)`;
}

/** The schema's object, with one field a line, and with a named type in the place of each item of the field `list`. */
function withNamedItems(schema, list: string, name: string): string {
  const named = { type: "array", items: { $ref: name } };
  const fields = Object.entries({ ...schema.properties, [list]: named }).map(
    ([field, value]) =>
      `  ${field}${schema.required?.includes(field) ? "" : "?"}: ${typeOf(value)};`,
  );
  return `{\n${fields.join("\n")}\n}`;
}

export function suiteTypes({ definitions: { check, ...definitions }, ...suite }): string {
  const turn = suite.properties.turns.items;
  const lines = [
    HEAD,
    ...Object.entries(definitions).map(([id, one]) => `type ${nameOf(id)} = ${typeOf(one)};`),
    `export type Check = ${checkType(check)};`,
    `export type Step = ${typeOf(turn.properties.steps.items)};`,
    `export interface SuiteTurn ${withNamedItems(turn, "steps", "Step")}`,
    `export interface Suite ${withNamedItems(suite, "turns", "SuiteTurn")}`,
  ];
  return `${lines.join("\n\n")}\n`;
}
