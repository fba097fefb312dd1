import fc from "fast-check";
import { expect, test } from "vitest";
import { CONVENTIONS } from "../../src/analysis/code/conventions.ts";
import { codeOnly } from "../../src/analysis/code/mask.ts";
import { pickFaults, plant, possibleFaults } from "../../src/analysis/code/mutants.ts";
import { grade, outcome } from "./support.ts";

const EXAMPLES = {
  "es-modules-only": ["a.js", ['const a = require("a");', "module.exports = 1;"], ['// require("a")', "a.require(1)"]],
  "no-class-components": [
    "a.tsx",
    ["class A extends React.Component<P> {}", "class A\n  extends PureComponent {}"],
    ["class ApiError extends Error {}", "interface P extends ComponentProps {}", "/* extends Component */"],
  ],
  "no-dart-print": ["a.dart", ["print('a');"], ["debugPrint('a');", "// print('a');"]],
  "no-dependencies": ["package.json", ['{"devDependencies":{"a":"1"}}', "{"], ['{"dependencies":{}}']],
  "no-explicit-any": [
    "a.tsx",
    [
      "let a: any;",
      "f(a as any)",
      "let a: Array<any> = []",
      "function f(): any {}",
      "type A<T = any> = T",
      "type B<T extends any[]> = T",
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
    ["@Autowired\nA(Repo repo) { this.repo = repo; }", '@Resource(name = "a")\nvoid setA(A a) { b = a; }'],
  ],
  "no-jsp-scriptlets": [
    "a.jsp",
    ["<% int a; %>", '<a href="<%= a %>">', "<!-- <%! int a; %> -->", "<jsp:scriptlet>"],
    ['<%@ page session="false" %>', "<%-- <% old %> --%>"],
  ],
  "no-system-out": ["A.java", ['System.out.println("a");', "e.printStackTrace();"], ['log.info("System.out");']],
  "no-var": ["a.js", ["var a;", 'f(/"/); var b = "";'], ["const variety = `var a`;", "color: var(--a)"]],
  "script-setup-only": [
    "a.vue",
    ['<script lang="ts"></script>', "<script setup></script><script></script>", '<script a=" setup"></script>'],
    ['<script lang="ts" generic="T extends A<B>" setup></script>', "<template/><!-- <script></script> -->"],
  ],
};

test.each(Object.keys(CONVENTIONS))("%s tells offences from their look-alikes", (rule) => {
  const [path, bad, good] = EXAMPLES[rule];
  const offends = (text) => CONVENTIONS[rule].find(path, text).length > 0;
  expect([...bad, ...good].filter(offends)).toEqual(bad);
});

test("a convention names the place, and fails with no file to look at", async () => {
  const checks = ["no-jsp-scriptlets", "script-setup-only"].map((rule) => ({ type: "convention", rule }));
  expect(await grade({ "web/a.jsp": "<p>\n<%= a %>" }, checks)).toMatchObject([
    outcome("failed", "scriptlet at web/a.jsp:2"),
    outcome("failed", "no file matches **/*.vue"),
  ]);
});

test("masking keeps every offset and line", () => {
  const text = fc.string({ unit: fc.constantFrom(..."\"'`/*\\\n a(=["), maxLength: 40 });
  const shape = (source) => source.split("\n").map((line) => line.length);
  const property = fc.property(text, (source) => {
    expect(shape(codeOnly("a.js", source))).toEqual(shape(source));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("faults go into behaviour, and not into comments, strings, generics or annotations", () => {
  const text = '// a == b\n@Column(nullable = false)\nList<A> f() { if (a.isEmpty()) g("a < b"); return a < b; }';
  const planted = possibleFaults("A.java", text).map((fault) => plant(text, fault));
  expect(planted).toEqual([text.replace("a < b;", "a >= b;"), text.replace("(a.isEmpty())", "(!(a.isEmpty()))")]);
});

test("the seed decides which faults are planted", () => {
  const faults = possibleFaults("a.js", "a === b;\n".repeat(40));
  expect(pickFaults(faults.toReversed(), 5, 1)).toEqual(pickFaults(faults, 5, 1));
  expect(pickFaults(faults, 5, 2)).not.toEqual(pickFaults(faults, 5, 1));
});

test.each([
  ["a.adult(18) && !a.adult(17) && a.none(0) && !a.none(1)", outcome("passed", "caught 2 of 2")],
  ["a.adult(18)", outcome("failed", /caught 1 of 2.*=== made !== at a.cjs:2/)],
])("seeded faults measure the test %s", async (condition, expected) => {
  const files = { "a.cjs": "exports.adult = (age) => age >= 18;\nexports.none = (n) => n === 0;\n" };
  const run = `node -e 'const a = require("./a.cjs"); process.exit(${condition} ? 0 : 1)'`;
  const checks = [
    { type: "mutation", run, sources: "a.cjs", min: 100, optIn: true },
    { type: "file_exists", path: "a.cjs" },
  ];
  expect((await grade(files, checks, { mutation: true }))[0]).toMatchObject(expected);
  expect(await grade(files, checks)).toMatchObject([{ type: "file_exists" }]);
});
