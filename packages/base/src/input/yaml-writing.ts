import { Document, visit } from "yaml";
import type { JsonObject } from "../json.ts";

/** YAML for people to read, which gives back the very same texts. */
export function yamlOf(
  value: unknown,
  replacer: ((key: unknown, value: JsonObject) => unknown) | null = null,
): string {
  const document = new Document(value, replacer, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      // A block does not keep a text that is only blanks.
      if (typeof node.value === "string" && node.value.trim() === "") node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
