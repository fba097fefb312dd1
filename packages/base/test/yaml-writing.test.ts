import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { yamlOf } from "../src/input/yaml-writing.ts";

test("any text is read back as it was", () => {
  const texts = fc.string({ unit: fc.constantFrom(..." \n\t\ra#:-\"'\u2028\ufeff\0") });
  const isKept = fc.property(texts, (text) => {
    expect(parse(yamlOf({ files: [{ text }] }))).toEqual({ files: [{ text }] });
  });
  fc.assert(isKept, { seed: 1, numRuns: 300, examples: [[" \n"]] });
});
