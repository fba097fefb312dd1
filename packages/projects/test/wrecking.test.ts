import { expect, test } from "vitest";
import { readCode } from "../../core/src/analysis/code/code.ts";
import { assertsSomething } from "../src/code/assertions.ts";
import { hollow } from "../src/code/hollow.ts";
import { executableLines } from "../src/code/lines.ts";
import { grade, outcome } from "./support.ts";

test.each([
  [
    "A.java",
    "package a;\n@App\npublic class A {\n  public static void main(String[] a) {\n    run(a);\n  }\n}",
    [3, 5, 6],
  ],
  [
    "A.java",
    "class A {\n  static final int MAX = 3;\n  @Column(a = 1)\n  long id;\n  List<B> all = of();\n  A() {\n  }\n}",
    [5, 6, 7],
  ],
  ["A.java", 'interface A {\n  @Query(value = "a")\n  B find(long id);\n}', []],
  [
    "a.dart",
    "const url = String.fromEnvironment(\n  'URL',\n);\nenum Mood { good }\nabstract class A {\n  void f();\n}",
    [],
  ],
  ["a.dart", "void main() {\n  run();\n}\nint twice(int n) => n * 2;", [1, 2, 4]],
  [
    "a.ts",
    'import {\n  a,\n} from "a";\ninterface B {\n  c: number;\n}\nexport function f() {\n  return a;\n}',
    [8],
  ],
  [
    "a.vue",
    "<script setup>\nconst a = f();\n</script>\n<template>\n<p>\n{{ a }}\n</p>\n</template>\n<style>\np { top: 0 }\n</style>",
    [2, 6],
  ],
])("the executable lines of %s (%#)", async (path, text, lines) => {
  expect(executableLines(await readCode(path, text))).toEqual(lines);
});

test("hollow Java keeps its constructors, beans and types", async () => {
  const source = (...stubs) =>
    `record A(int a) { A() { this(1); } @Bean B b() { return new B() { void f() {${stubs[0]} g(); } }; } @Get("/{id}") List<A> all(@P(name = "a") long id) {${stubs[1]} return x; } int n() {${stubs[2]} return 1; } }`;
  expect(hollow(await readCode("A.java", source("", "", "")))).toBe(
    source(" if (true) return;", " if (true) return null;", " if (true) return 0;"),
  );
});

test.each([
  ["A.java", "mvc.perform(get(a)).andExpect(status().isOk());", true],
  [
    "A.java",
    "void a() throws Exception { mvc.perform(get(a)); assertTrue(true); } // assertEquals(a, b)",
    false,
  ],
  ["a.js", 'import { equal } from "node:assert"; equal(f(), 1);', true],
  ["a.js", "text.match(a); expect(true).toBe(true); assert.doesNotThrow(() => f());", false],
  ["a.dart", "expect(find.text('a'), findsOneWidget);", true],
])("whether %s asserts something with %s", async (path, text, expected) => {
  expect(assertsSomething(await readCode(path, text))).toBe(expected);
});

test.each([
  ["assert.equal(twice(2), 4)", outcome("passed", "fail when")],
  [
    "if (!twice(2)) console.log('npm error code ETIMEDOUT'); assert.ok(twice(2))",
    outcome("unverified", "no test was seen to fail"),
  ],
  ["twice(2)", outcome("failed", "assert nothing")],
  ["assert.notEqual(twice(2), 5)", outcome("failed", "all the same")],
])("tests_can_fail with the test %s", async (line, expected) => {
  const files = {
    "a.mjs": "export const twice = (n) => n * 2;",
    "test/a.mjs": `import assert from "node:assert"; import { twice } from "../a.mjs"; ${line};`,
  };
  const check = { type: "tests_can_fail", run: "node test/a.mjs", sources: "a.mjs" };
  expect(await grade(files, [check])).toMatchObject([expected]);
});

test("hollow Go returns at once from each function, whatever braces its types have", async () => {
  const source = (stub) =>
    `package a\n\nfunc (b *B) F(\n\tc struct{ d int },\n) interface{} {${stub}\n\treturn c\n}\nfunc asm(n int) int\nvar e = E{}\nfunc G() {${stub} g() }\n`;
  expect(hollow(await readCode("a.go", source("")))).toBe(
    source(" defer func() { recover() }(); panic(0);"),
  );
});

test("a data file among the sources does not make tests that check nothing fail", async () => {
  const files = {
    "a.cjs": "exports.n = 1;",
    "b.json": "{}",
    "test/a.cjs":
      'const assert = require("node:assert"); assert.ok(require("../a.cjs")); require("../b.json");',
  };
  const check = { type: "tests_can_fail", run: "node test/a.cjs", sources: "*.{cjs,json}" };
  expect(await grade(files, [check])).toMatchObject([outcome("unverified", "load b.json")]);
});

test.each([
  ["exports.twice = (n) => n * 2;", outcome("passed", /caught \d of/)],
  ["exports.twice = require('./b.cjs');", { verdict: expect.not.stringMatching("failed") }],
])("seeded faults in %s, which decides nothing", async (source, expected) => {
  const run = `node -e 'process.exit(require("./a.cjs").twice(3) - 6)'`;
  const files = { "a.cjs": source, "b.cjs": "module.exports = (n) => n * 2;" };
  expect(await grade(files, [{ type: "mutation", run, sources: "a.cjs" }])).toMatchObject([
    expected,
  ]);
});
