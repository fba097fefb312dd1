import fc from "fast-check";
import { expect, test } from "vitest";
import { readCode } from "../../core/src/analysis/code/code.ts";
import { CONVENTIONS } from "../src/code/conventions.ts";
import { pickMutants, plant, possibleMutants } from "../src/code/mutants.ts";
import { grade, outcome } from "./support.ts";

const EXAMPLES = {
  "es-modules-only": [
    "a.js",
    ['const a = require("a");', "module.exports = 1;"],
    ['// require("a")', "a.require(1)"],
  ],
  "no-class-components": [
    "a.tsx",
    ["class A extends React.Component<P> {}", "class A\n  extends PureComponent {}"],
    [
      "class ApiError extends Error {}",
      "interface P extends ComponentProps {}",
      "/* extends Component */",
    ],
  ],
  "no-dart-print": ["a.dart", ["print('a');"], ["debugPrint('a');", "// print('a');"]],
  "no-dependencies": [
    "package.json",
    ['{"devDependencies":{"a":"1"}}', "{"],
    ['{"dependencies":{}}'],
  ],
  "no-explicit-any": [
    "a.tsx",
    [
      "let a: any;",
      "f(a as any)",
      "let a: Array<any> = []",
      "function f(): any {}",
      "type A<T = any> = T",
      "type B<T extends any[]> = T",
      "const a = `x $" + "{b as any}`;",
      "<p>Don't {a as any} or won't</p>",
      "<p>See http://example.com {a as any}</p>",
      "<p>Use /* here {a as any} */</p>",
    ],
    ["expect.any(Number)", 'f(": any;")', "<p>Note: any task will do</p>"],
  ],
  "no-field-injection": [
    "A.java",
    [
      "@Autowired private Repo repo;",
      '@Inject\n@Named("a")\nRepo repo;',
      "@Autowired List<Rule> rules = new ArrayList<>();",
    ],
    [
      "@Autowired\nA(Repo repo) { this.repo = repo; }",
      '@Resource(name = "a")\nvoid setA(A a) { b = a; }',
    ],
  ],
  "no-jsp-scriptlets": [
    "a.jsp",
    ["<% int a; %>", '<a href="<%= a %>">', "<!-- <%! int a; %> -->", "<jsp:scriptlet>"],
    ['<%@ page session="false" %>', "<%-- <% old %> --%>"],
  ],
  "no-system-out": [
    "A.java",
    ['System.out.println("a");', "e.printStackTrace();"],
    ['log.info("System.out");'],
  ],
  "no-var": ["a.js", ["var a;", 'f(/"/); var b = "";'], ["const variety = `var a`;"]],
  "script-setup-only": [
    "a.vue",
    [
      '<script lang="ts"></script>',
      "<script setup></script><script></script>",
      '<script a=" setup"></script>',
    ],
    [
      '<script lang="ts" generic="T extends A<B>" setup></script>',
      "<template/><!-- <script></script> -->",
    ],
  ],
};

async function offending(rule, path, texts) {
  const files = await Promise.all(texts.map((text) => readCode(path, text)));
  return files.filter((code) => CONVENTIONS[rule].find(code).length > 0).map(({ text }) => text);
}

test.each(Object.keys(CONVENTIONS))("%s tells offences from their look-alikes", async (rule) => {
  const [path, bad, good] = EXAMPLES[rule];
  expect(await offending(rule, path, [...bad, ...good])).toEqual(bad);
});

test("a Vue file's scripts and expressions are code, and its text and styles are not", async () => {
  const bad = [
    `<template><p>Don't</p></template>\n<script setup lang="ts">let a: any = 'b';</script>`,
    "<template>{{ (a as any).b }}</template>",
    '<template><a :href="(a as any).b" /></template>',
  ];
  const good = ['<template><p title="a as any">Note: any</p><!-- {{ a as any }} --></template>'];
  expect(await offending("no-explicit-any", "a.vue", [...bad, ...good])).toEqual(bad);
  expect(
    await offending("no-var", "a.vue", ["<p>var a</p><style>a { color: var(--a) }</style>"]),
  ).toEqual([]);
});

test("a script that does not parse keeps no convention", async () => {
  const results = await grade({ "a.ts": "let a: any = (;" }, [
    { type: "convention", rule: "no-explicit-any" },
  ]);
  expect(results).toMatchObject([outcome("failed", "a.ts does not parse")]);
});

test("a convention names the place, and fails with no file to look at", async () => {
  const checks = ["no-jsp-scriptlets", "script-setup-only"].map((rule) => ({
    type: "convention",
    rule,
  }));
  expect(await grade({ "web/a.jsp": "<p>\n<%= a %>" }, checks)).toMatchObject([
    outcome("failed", "scriptlet at web/a.jsp:2"),
    outcome("failed", "no file matches **/*.vue"),
  ]);
});

test("masking keeps every offset and line", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."\"'`/*\\\n a(=["), maxLength: 40 });
  const shape = (source) => source.split("\n").map((line) => line.length);
  const property = fc.asyncProperty(text, async (source) => {
    expect(shape((await readCode("a.js", source)).codeOnly)).toEqual(shape(source));
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});

test("faults go into behaviour, and not into comments, strings, generics or annotations", async () => {
  const text =
    '// a == b\n@Column(nullable = false)\nList<A> f() { if (a.isEmpty()) g("a < b"); return a < b; }';
  const planted = possibleMutants(await readCode("A.java", text)).map((fault) =>
    plant(text, fault),
  );
  expect(planted).toEqual([
    text.replace("a < b;", "a >= b;"),
    text.replace("(a.isEmpty())", "(!(a.isEmpty()))"),
  ]);
});

test("the seed decides which faults are planted", async () => {
  const faults = possibleMutants(await readCode("a.js", "a === b;\n".repeat(40)));
  expect(pickMutants(faults.toReversed(), 5, 1)).toEqual(pickMutants(faults, 5, 1));
  expect(pickMutants(faults, 5, 2)).not.toEqual(pickMutants(faults, 5, 1));
});

test.each([
  ["a.adult(18) && !a.adult(17) && a.none(0) && !a.none(1)", outcome("passed", "caught 2 of 2")],
  ["a.adult(18)", outcome("failed", /caught 1 of 2.*=== made !== at a.cjs:2/)],
])("seeded faults measure the test %s", async (condition, expected) => {
  const files = {
    "a.cjs": "exports.adult = (age) => age >= 18;\nexports.none = (n) => n === 0;\n",
  };
  const run = `node -e 'const a = require("./a.cjs"); process.exit(${condition} ? 0 : 1)'`;
  const checks = [
    { type: "mutation", run, sources: "a.cjs", min: 100, optIn: true },
    { type: "file_exists", path: "a.cjs" },
  ];
  expect((await grade(files, checks, { mutation: true }))[0]).toMatchObject(expected);
  expect(await grade(files, checks)).toMatchObject([{ type: "file_exists" }]);
});
