import { asObject, asObjects, asString, type JsonObject, mapStrings } from "@dhelix-e2e/base";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { DamagedReport } from "./results.ts";

export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

const ATTRIBUTES = ":@";
const TEXT = "#text";
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** Entities that a document declares for itself are never expanded. */
function decode(text: string): string {
  return text.replace(
    /&(?:#(x[0-9a-f]{1,5}|\d{1,6})|(\w{2,4}));/gi,
    (entity, code?: string, name = "") =>
      code === undefined ? (ENTITIES[name] ?? entity) : String.fromCodePoint(Number(`0${code}`)),
  );
}

function toElements(nodes: readonly JsonObject[]): XmlElement[] {
  return nodes.flatMap((node) => {
    const name = Object.keys(node).find((key) => key !== ATTRIBUTES);
    if (name === undefined || name === TEXT) return [];
    const content = asObjects(node[name]);
    const attributes = mapStrings(asObject(node[ATTRIBUTES]), decode) as XmlElement["attributes"];
    const text = decode(content.map((child) => asString(child[TEXT])).join(""));
    return [{ name, attributes, children: toElements(content), text }];
  });
}

/** The root element. */
export function parseXml(text: string): XmlElement {
  const validity = XMLValidator.validate(text);
  if (validity !== true) throw new DamagedReport(`its XML is broken at line ${validity.err.line}`);
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: "",
    ignorePiTags: true,
    ignoreDeclaration: true,
    parseTagValue: false,
    processEntities: false,
    removeNSPrefix: true,
  });
  try {
    const roots = toElements(asObjects(parser.parse(text)));
    if (roots[0] && roots.length === 1) return roots[0];
  } catch {
    // The parser refuses deep nesting and external entities, which no report has.
  }
  throw new DamagedReport("its XML cannot be read");
}

export function childrenNamed(element: XmlElement, name: string): XmlElement[] {
  return element.children.filter((child) => child.name === name);
}

/** The outermost elements of that name, at any depth. */
export function descendants(element: XmlElement, name: string): XmlElement[] {
  return element.children.flatMap((child) =>
    child.name === name ? [child] : descendants(child, name),
  );
}
