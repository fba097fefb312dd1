import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { plugins } from "../../../test/support/plugins.ts";
import { InputError } from "../../base/src/errors.ts";
import { findPhrase } from "../src/analysis/text/phrases.ts";
import { findSuites } from "../src/suite/catalog.ts";

const folder = mkdtempSync(join(tmpdir(), "내 suites "));
afterAll(() => rmSync(folder, { recursive: true }));

function load(content: string | Buffer, name = "suite.yaml") {
  writeFileSync(join(folder, name), content);
  const [{ id, turns, requires }] = findSuites(join(folder, name), plugins);
  return { id, turns, requires };
}

const YAML = `id: sample
requires: [node]
turns:
  - prompt: |
      인사를
      해 주세요
    checks:
      - { type: response_contains, any: ["3", "2.10"] }
      - { type: exchange_count, max: 4 }
`;
const CHECKS =
  '[{"type":"response_contains","any":["3","2.10"]},{"type":"exchange_count","max":4}]';
const LINE = `{"turn":1,"prompt":"인사를\\n해 주세요\\n","assertions":${CHECKS}}`;
const utf16 = (text: string) => Buffer.from(text, "utf16le");

test.each([
  ["a BOM and CRLF", `\uFEFF${YAML.replaceAll("\n", "\r\n")}`],
  ["UTF-16", utf16(`\uFEFF${YAML}`)],
  ["big-endian UTF-16", utf16(`\uFEFF${YAML}`).swap16()],
  ["comments, blank lines and document marks", `# mine\n\n---\n${YAML}\n\nchecks:\n---\n`],
  ["unquoted numbers", YAML.replaceAll('"', "")],
  ["a quoted number", YAML.replace("max: 4", 'max: "4"')],
  ["one item in place of a list", YAML.replace("[node]", "node")],
])("a suite with %s reads like a clean one", (_, content) => {
  expect(load(content)).toEqual(load(YAML));
});

test("no-break spaces and code fences in a suite's text are kept", () => {
  const text = "\u00a0\u00a0indented\n-\u00a0item\nnom\u00a0:\u00a0x\n```js\n```\n";
  load(`${YAML}files:\n  a.md: |\n${text.replace(/^(?=.)/gm, "    ")}`);
  const [{ startingFiles }] = findSuites(join(folder, "suite.yaml"), plugins);
  expect(Buffer.from(startingFiles["a.md"].base64, "base64").toString()).toBe(text);
});

test("JSON with comments, tabs and a trailing comma reads like YAML", () => {
  const json = `// mine\n{\n\t"id": "sample", /* x */ "requires": ["node"],\n\t"turns": [{"prompt": "인사를\\n해 주세요\\n", "checks": ${CHECKS}},],\n}`;
  expect(load(json, "suite.json")).toEqual(load(YAML));
});

test("a turn file reads like the same suite, however it was saved", () => {
  const saved = utf16(`\uFEFF# mine\r\n\r\n// too\r\n${LINE.replace('"3"', "3")}\r\n`);
  expect(load(saved, "my turns.jsonl")).toEqual({ ...load(YAML), id: "my-turns", requires: [] });
});

test("a turn file that looks for the word 'passed' also needs the tests to have passed", () => {
  const line = {
    prompt: "Run npm test.",
    assertions: [{ type: "response_contains", any: ["passed", "test"] }],
  };
  expect(load(JSON.stringify(line), "t.jsonl").turns[0].checks[1].type).toBe("last_run_succeeded");
});

test.each([
  [
    YAML.replace("checks", "cheks"),
    /suite.yaml:7: turns.0 has no field "cheks". Did you mean "checks"/,
  ],
  [YAML.replace("any:", "anny:"), /:8: .*Did you mean "any"/],
  [YAML.replace("exchange_count", "exchange_cuont"), /:9: .*Did you mean "exchange_count"/],
  [YAML.replace("max: 4", "max: many"), /:9: .*must be a number, not "many"/],
  [YAML.replace(", max: 4", ""), /:9: .*max is missing/],
  [`${YAML}checks:\n  - { type: tool_sequence, sequence: [raed] }`, /:11: .*Did you mean "read"/],
  [
    `${YAML}checks:\n  - { type: pattern_present, path: a, pattern: "(" }`,
    /:11: .*not a JavaScript regular expression/,
  ],
  [
    `${YAML}checks:\n  - { type: no_tool_named, tool: file_raed }`,
    /:11: .*Did you mean "file_read"/,
  ],
  [`${YAML}checks:\n  - { type: custom, module: ./gone.ts }`, /gone.ts does not exist/],
  [`${YAML}  - prompt: Fix issue #3`, /:10: YAML drops "#3"/],
  [`${YAML}    checks: []`, /:10: "checks" is given twice/],
  [`${YAML}---\n${YAML}`, /:10: a second document/],
  [YAML.replace("  - prompt", "\t- prompt"), /:4: .*\nIndent with spaces/],
  [`id: ${"[".repeat(1_000_000)}`, /:1: nesting is over the limit of 64/],
  ["id: &loop [*loop]", /none inside its own anchor/],
  [`#${" ".repeat(3_000_000)}`, /over the limit of 2 MiB/],
  [Buffer.from([0x69, 0x64, 0xc0, 0xce]), /Save it as UTF-8/],
  [utf16("id: sample\n"), /:1: a zero byte is not text\nSave it as UTF-8/],
  [`\`\`\`yaml\n${YAML}\`\`\`\n`, /:1: .*\nDelete the lines of the code fence/],
  [YAML.replace("id: ", "id:\u00a0"), /:1: .*\n.*no-break space/],
  [YAML.replace(/^ +/gm, (indent) => "\u00a0".repeat(indent.length)), /no-break space/],
  [`${YAML}env:\n\u00a0\u00a0A: b`, /:11: .*no-break space/],
  [`${YAML}  - prompt:\u00a0Hi`, /:10: .*no-break space/],
  ["", /the top level is empty/],
])("mistake %# is refused with its place and a fix", (content, expected) => {
  expect(() => load(content)).toThrow(expected);
});

test.each([
  [`\n${LINE.replace("exchange_count", "file_exist")}`, /t.jsonl:2: .*Did you mean "file_exists"/],
  [`${LINE}\n${LINE.slice(0, 40)}`, /t.jsonl:2: this line is not a whole JSON object/],
  [`${LINE}\n${LINE}${LINE}`, /t.jsonl:2: /],
  ["# nothing", /has 0 turns/],
])("turn file mistake %# is refused with its line", (content, expected) => {
  expect(() => load(content, "t.jsonl")).toThrow(expected);
});

test("a damaged suite loads, or gives an InputError, and never crashes", () => {
  const damage = fc.tuple(
    fc.nat(YAML.length),
    fc.nat(12),
    fc.string({ unit: fc.constantFrom(..."[]{}:-*&!|>'\"#?,\n\t 1a"), maxLength: 4 }),
  );
  const property = fc.property(damage, ([at, length, text]) => {
    try {
      return load(YAML.slice(0, at) + text + YAML.slice(at + length)).turns.length > 0;
    } catch (error) {
      return error instanceof InputError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a whole number is found only in itself", () => {
  const property = fc.property(fc.nat(30), fc.nat(3000), (wanted, given) => {
    expect(findPhrase(`It is ${given}.`, String(wanted)).length).toBe(wanted === given ? 1 : 0);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
