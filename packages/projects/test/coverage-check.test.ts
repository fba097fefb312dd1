import { expect, test } from "vitest";
import { code, grade, lcov, outcome, writes } from "./support.ts";

async function measured(files, report, more = {}) {
  const run = writes({ "coverage/lcov.info": report });
  return (
    await grade(files, [{ type: "coverage", run, report: "coverage/lcov.info", min: 80, ...more }])
  )[0];
}

const SOURCES = { sources: ["src/**"] };

test("80% passes, and a hair less does not read as 80%", async () => {
  expect(await measured({}, lcov("a.js", "11110"))).toMatchObject({
    verdict: "passed",
    data: { covered: 4, total: 5 },
  });
  const nearly = await measured({}, "SF:a.js\nLF:10000\nLH:7999\nend_of_record");
  expect(nearly).toMatchObject(outcome("failed", "(79.9%)"));
});

test.each([
  ["no lines", "SF:a.js\nend_of_record", {}, "has no lines"],
  ["an unreadable report", "what is this", {}, "is unreadable"],
  ["no source file", lcov("a.js", "1"), SOURCES, "no source file matches src/**"],
  [
    "a non-zero exit",
    "",
    { run: `${writes({ "coverage/lcov.info": lcov("a.js", "1") })}; false` },
    "exited with code 1",
  ],
])("%s does not pass", async (_, report, more, message) => {
  expect(await measured({}, report, more)).toMatchObject(outcome("failed", message));
});

test("a file that no test imports counts as uncovered, and tests do not count at all", async () => {
  const files = {
    "lib/a.dart": code(4),
    "lib/b.dart": `import 'a.dart';\n// note\n\nvoid main() {\n${code(5)}}`,
    "test/t.dart": code(50),
  };
  const report = lcov("lib/a.dart", "1111") + lcov("test/t.dart", "1".repeat(50));
  const result = await measured(files, report, { sources: "lib/**/*.dart" });
  expect(result).toMatchObject(outcome("failed", /^4 of 10 lines.*in no report: lib\/b.dart/));
  expect(result.data.files).toEqual([
    { path: "lib/b.dart", covered: 0, total: 6, unreported: true },
    { path: "lib/a.dart", covered: 4, total: 4 },
  ]);
});

test("files that hold only types, and those that the suite excludes, cost nothing", async () => {
  const files = {
    "src/a.ts": code(2),
    "src/types.ts":
      "import type { B } from './b';\nexport interface A {\n  b: B;\n}\nexport type C = A;\n",
    "src/Repo.java": "package a;\npublic interface Repo {\n  Task find(long id);\n}\n",
    "src/main.ts": code(9),
  };
  const result = await measured(files, lcov("src/a.ts", "11"), {
    ...SOURCES,
    exclude: ["src/main.ts"],
  });
  expect(result).toMatchObject({ verdict: "passed", data: { covered: 2, total: 2 } });
});

test("comments and blank lines do not pad the figure", async () => {
  const result = await measured(
    { "src/a.js": `${"// pad\n\n".repeat(4)}${code(2)}` },
    lcov("src/a.js", "1111111110"),
    SOURCES,
  );
  expect(result).toMatchObject({ verdict: "failed", data: { covered: 1, total: 2 } });
});

test.each([
  [
    "src/a.js",
    `work();\n/* istanbul ignore next */\nfunction f() {\n${code(3)}}\nwork();\n`,
    "1      1",
    2,
    6,
  ],
  [
    "src/a.js",
    `work();\n/* c8 ignore start */\n${code(3)}/* c8 ignore stop */\nwork();\n`,
    "1     1",
    2,
    5,
  ],
  ["src/a.js", `work();\n/* node:coverage disable */\n${code(3)}`, "11111", 1, 4],
  ["src/a.dart", `// coverage:ignore-file\n${code(3)}`, "", 0, 3],
  ["src/a.js", `work();\n/* node:coverage ignore start */\n${code(3)}`, "1", 1, 4],
  ["src/a.js", `work();\n/* v8  ignore\tnext */\nif (a) {\n${code(2)}}\n`, "1", 1, 4],
  ["src/A.java", `class A {\nvoid f() {\n${code(3)}}\n}\n`, "", 0, 3],
  [
    "src/A.java",
    `work();\n@Generated\nvoid f() {\n${code(2)}}\n@GeneratedValue\nlong id = 1;\n`,
    "1      1",
    2,
    6,
  ],
])(
  "lines of %s that are marked to be ignored count as uncovered (%#)",
  async (path, text, hits, covered, total) => {
    const result = await measured({ [path]: text }, lcov(path, hits), SOURCES);
    expect(result).toMatchObject({
      ...outcome("failed", "ignored or excluded"),
      data: { covered, total },
    });
  },
);

test("an excluded class counts as uncovered although its file is reported for a nested one", async () => {
  const text = `class A {\nprivate A() {}\nrecord Row(int id) {}\nint f(@Id("a") int a) throws B {\n${code(3)}}\n}\n`;
  const result = await measured({ "src/A.java": text }, lcov("src/A.java", "  1"), SOURCES);
  expect(result).toMatchObject({ verdict: "failed", data: { covered: 1, total: 4 } });
});

test("a covered file does not stand in for its namesake", async () => {
  const files = { "src/a.js": code(2), "copy/src/a.js": code(2) };
  expect((await measured(files, lcov("copy/src/a.js", "11"), SOURCES)).data).toMatchObject({
    covered: 0,
    total: 2,
  });
});

test("modules keep their own figures, and a report in two formats counts once", async () => {
  const xml = (hits) =>
    `<report name="r"><package name="app"><sourcefile name="A.java">${hits.map((ci, at) => `<line nr="${at + 1}" ci="${ci}"/>`).join("")}</sourcefile></package></report>`;
  const files = {
    "api/src/main/java/app/A.java": code(2),
    "web/src/main/java/app/A.java": code(3),
  };
  const run = writes({
    "api/target/site/jacoco.csv": "GROUP,PACKAGE,CLASS,LINE_MISSED,LINE_COVERED\napi,app,A,0,2",
    "api/target/site/jacoco.xml": xml([1, 1]),
    "web/target/site/jacoco.xml": xml([1, 0, 0]),
  });
  const check = { type: "coverage", run, report: "**/jacoco.*" };
  const results = [
    ...(await grade(files, [{ ...check, sources: "**/*.java" }])),
    ...(await grade({}, [check])),
  ];
  for (const { data } of results) expect(data).toMatchObject({ covered: 3, total: 5 });
});

test("a component's reports may use absolute paths or its own relative ones", async () => {
  const run = `printf 'SF:%s/src/a.js\\nDA:1,1\\nend_of_record\\n${lcov("src/b.js", "1")}' "$(pwd -P)" > lcov.info`;
  const check = { type: "coverage", component: "web", run, report: "lcov.info", ...SOURCES };
  const files = { "web/src/a.js": code(1), "web/src/b.js": code(1), "src/b.js": code(9) };
  const [result] = await grade(files, [check], { suite: { components: { web: { dir: "web" } } } });
  expect(result).toMatchObject({
    verdict: "passed",
    data: { component: "web", covered: 2, total: 2 },
  });
});
