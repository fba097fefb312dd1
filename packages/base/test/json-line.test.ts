import { expect, test } from "vitest";
import { jsonLine } from "../src/json.ts";

test("a line of JSON holds nothing else that a reader may take for its end", () => {
  const value = { text: "a\u2028b\u2029c\nd\re" };
  expect(jsonLine(value)).toMatch(/^.*\n$/);
  expect(JSON.parse(jsonLine(value))).toEqual(value);
});
