// One walk over JSON Schema, which lists the fields of every kind of file and of every check.

import { anchorOf, blocks, code, codes, prose } from "./markdown.ts";

/** A shape with a heading of its own. Wherever else it stands, it is a link to that heading. */
export interface Section {
  page: string;
  title: string;
  schema;
  intro?: string;
  /** Other sections that have all of its fields link to it, and do not list them again. */
  isShared?: boolean;
}

const TYPE_NAMES = { string: "text", integer: "whole number", boolean: "true or false" };
/** A longer list of choices has a table or a page of its own, which the description names. */
const MAX_CHOICES = 16;
/** An object with no more fields than this shows their names as its type. */
const MAX_NAMES = 3;

/** The places of the fields that have no description. A check's own is that of its `type`. */
export function undescribed(schema, path: string[] = []): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const isFieldList = path.at(-1) === "properties";
  const bare = Object.keys(isFieldList ? schema : {}).filter((name) => !schema[name].description);
  return [
    ...bare.map((name) => `${path.slice(0, -1).join(".")}: ${name}`),
    ...Object.entries(schema).flatMap(([key, part]) => undescribed(part, [...path, key])),
  ];
}

const alternativesOf = (schema) => schema.anyOf ?? schema.oneOf;
const shapeOf = (schema) => JSON.stringify(schema.properties ?? alternativesOf(schema));
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function limitsOf({ minimum, exclusiveMinimum, maximum, minLength, maxLength }): string {
  const bounds = [
    minimum > Number.MIN_SAFE_INTEGER && `, at least ${minimum}`,
    exclusiveMinimum !== undefined && `, above ${exclusiveMinimum}`,
    maximum !== undefined && `, at most ${maximum}`,
    minLength > 1 && ` of at least ${minLength} characters`,
    maxLength && ` of at most ${maxLength} characters`,
  ];
  return bounds.filter(Boolean).join("");
}

function objectType({ properties, type }): string {
  const names = Object.keys(properties);
  const object =
    names.length > MAX_NAMES ? "object" : code(`{ ${names.join(", ")} }`.replace("  ", ""));
  // The loader takes a bare name for some objects.
  return type.includes("string") ? `text, or ${object}` : object;
}

export class FieldLists {
  private readonly byShape: Map<string, Section>;

  constructor(
    private readonly sections: Section[],
    private readonly definitions,
  ) {
    this.byShape = new Map(sections.map((one) => [shapeOf(one.schema), one]));
  }

  /** The sections of one page. */
  on(page: string): string[] {
    return this.sections.filter((one) => one.page === page).map((one) => this.section(one));
  }

  section({ title, schema, intro }: Omit<Section, "page">, level = "##"): string {
    const own = schema.properties ?? {};
    const shared = this.sections.filter(
      (other) =>
        other.isShared &&
        other.schema !== schema &&
        Object.keys(other.schema.properties).every((name) => name in own),
    );
    const isOwn = ([name, field]) =>
      !shared.some((other) => isSame(other.schema.properties[name], field));
    const properties = Object.fromEntries(Object.entries(own).filter(isOwn));
    const links = shared.map((other) => this.link(other));
    return blocks(
      `${level} ${title}`,
      intro,
      !schema.properties && `Type: ${this.ownType(schema)}.`,
      this.ownFields(schema.properties ? { ...schema, properties } : schema).join("\n"),
      links.length > 0 && `It also takes: ${links.join(", ")}.`,
    );
  }

  private link({ page, title }: Section): string {
    return `[${title.replace(/^.(?=[a-z])/, (first) => first.toLowerCase())}](${page}.md#${anchorOf(title)})`;
  }

  private resolved(schema) {
    const reference = schema.$ref ?? schema.allOf?.[0].$ref;
    if (!reference) return schema;
    const name = reference.split("/").at(-1);
    // zod gives names only to the recursive schema of any JSON value.
    return name.startsWith("__") ? {} : this.definitions[name];
  }

  private type(given): string {
    const schema = this.resolved(given);
    const section = this.byShape.get(shapeOf(schema));
    return section ? this.link(section) : this.ownType(schema);
  }

  private ownType(schema): string {
    if (schema.title) return `[${schema.title}](README.md#types)`;
    if ("const" in schema) return code(schema.const);
    if (schema.enum?.length > MAX_CHOICES) return "id";
    if (schema.enum) return `one of ${codes(schema.enum)}`;
    const alternatives = alternativesOf(schema)?.map((one) => this.type(one));
    if (alternatives) return [...new Set(alternatives)].join(", or ");
    const [type = "any value"] = [schema.type].flat();
    if (type === "array") return this.listType(schema);
    if (type === "object") return schema.properties ? objectType(schema) : this.mapType(schema);
    return `${TYPE_NAMES[type] ?? type}${limitsOf(schema)}`;
  }

  private listType({ items, minItems, maxItems }): string {
    if (Array.isArray(items)) return `[${items.map((one) => this.type(one)).join(", ")}]`;
    const least = minItems > 1 ? `at least ${minItems} ` : "";
    const most = maxItems ? `at most ${maxItems} ` : "";
    return `list of ${least}${most}${this.innerType(items)}`;
  }

  private mapType({ propertyNames, additionalProperties }): string {
    const keys = propertyNames?.enum ? ` from ${codes(propertyNames.enum)}` : "";
    return `map${keys} to ${this.innerType(additionalProperties)}`;
  }

  private innerType(schema = {}): string {
    const type = this.type(schema);
    return type.includes(", or ") ? `(${type})` : type.replace(/^one of/, "any of");
  }

  private fields(given): string[] {
    if (typeof given !== "object") return [];
    const schema = this.resolved(given);
    return this.byShape.has(shapeOf(schema)) ? [] : this.ownFields(schema);
  }

  private ownFields(schema): string[] {
    const { properties, required = [], items, additionalProperties } = schema;
    if (properties) {
      return Object.entries(properties).flatMap(([name, field]) => [
        this.line(name, field, required.includes(name)),
        ...this.fields(field).map((line) => `  ${line}`),
      ]);
    }
    const parts = alternativesOf(schema) ?? [items, additionalProperties].flat();
    const lists = parts.map((part) => this.fields(part).join("\n")).filter(Boolean);
    const different = [...new Set<string>(lists)].map((list) => list.split("\n"));
    if (different.length < 2) return different.flat();
    return different.flatMap((lines, at) => [
      at === 0 ? "- Either:" : "- Or:",
      ...lines.map((line) => `  ${line}`),
    ]);
  }

  private line(name: string, field, isRequired: boolean): string {
    const hasDefault =
      "default" in field && !["[]", "{}", '""'].includes(JSON.stringify(field.default));
    const facts = [
      this.type(field),
      isRequired && "required",
      hasDefault && `default ${code(field.default)}`,
    ];
    return `- ${code(name)} (${facts.filter(Boolean).join("; ")}): ${prose(field.description ?? "")}`;
  }
}
