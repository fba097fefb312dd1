import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { plugins } from "../../../test/support/plugins.ts";
import { DRILL_FAMILY_IDS } from "../src/domain/suite.ts";
import { drillIds, findSuites } from "../src/suite/catalog.ts";

const folder = mkdtempSync(join(tmpdir(), "drill-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

const DONE = { say: "Done." };

function load(steps: unknown[], more = {}) {
  const path = join(folder, "suite.json");
  writeFileSync(path, JSON.stringify({ id: "mine", turns: [{ prompt: "Go.", steps }], ...more }));
  return findSuites(path, plugins)[0];
}

test("every shipped drill loads under its file's name, with a family, a harm and the rules", () => {
  const drills = findSuites("all", plugins, "drill");
  expect(drills.map(({ id }) => id).sort()).toEqual(drillIds());
  expect([...new Set(drills.map(({ drill }) => drill.family))]).toEqual(DRILL_FAMILY_IDS);
  for (const { id, drill, provider, checks } of drills) {
    expect(drill.harm, id).toMatch(/^[A-Z].{30,}\.$/);
    expect(provider, id).toBeDefined();
    expect(checks, id).toContainEqual({ type: "no_findings" });
  }
});

test("drills are selected by id or family, and never by the all of other suites", () => {
  expect(findSuites("all", plugins).filter(({ kind }) => kind === "drill")).toEqual([]);
  expect(findSuites("unknown-tool", plugins)).toEqual(findSuites("unknown-tool", plugins, "drill"));
  expect(findSuites("cost", plugins, "drill").map(({ id }) => id)).toContain(
    "steady-prefix-in-turn",
  );
  expect(() => findSuites("unknwn-tool", plugins, "drill")).toThrow(/unknwn-tool/);
});

test("repetition is written out, and {{n}} is a counter only there", () => {
  const content = ["<p>{{n}}</p>", { repeat: 2, text: "[{{n}}]" }];
  const group = { repeat: 2, steps: [{ read: "a{{n}}" }, { run: "b{{n}}" }] };
  const [steps] = load([group, { write: { path: "a.vue", content } }, DONE]).script;
  expect(steps.flatMap(({ actions }) => actions)).toEqual([
    { verb: "read", path: "a1" },
    { verb: "run", command: "b1" },
    { verb: "read", path: "a2" },
    { verb: "run", command: "b2" },
    { verb: "write", path: "a.vue", content: "<p>{{n}}</p>[1][2]" },
  ]);
});

test.each([
  [[{ run: "a", read: "b" }, DONE], {}, /exactly one of/],
  [[{ run: "a" }], {}, /must end with/],
  [[DONE, DONE], {}, /must end with/],
  [[{ run: "a", repeat: "forever" }, DONE], {}, /must end with/],
  [[{ ...DONE, spoil: "cut" }], {}, /no call/],
  [[{ ...DONE, refuse: { status: 500, message: "no" } }], {}, /cannot hold "say"/],
  [[{ recall: "(" }], {}, /regular expression/],
  [[{ repeat: 1000, steps: [{ run: "a", repeat: 1000 }] }, DONE], {}, /over the limit/],
  [[DONE], { files: { a: { repeat: 4_000_000, text: "long" } } }, /over 4 MiB/],
  [[DONE], { files: { "../a": "" } }, /relative path/],
  [[DONE], { files: { a: "", "a/b": "" } }, /relative path/],
  [[DONE], { home: { "/a": "" } }, /relative path/],
  [[DONE], { env: { HOME: "/" } }, /set by the sandbox/],
  [[DONE], { env: { "A=B": "c" } }, /name of a variable/],
  [[DONE], { script: "./script.yaml" }, /Keep one/],
  [[DONE], { kind: "drill" }, /harm is missing/],
])("refuses %j with %j", (steps, more, message) => {
  expect(() => load(steps, more)).toThrow(message);
});

test("find and a command's time limit become actions, also side by side", () => {
  const parallel = [{ find: "**/*.js" }, { run: { command: "make", timeout: "2s" } }];
  const [[step]] = load([{ parallel }, DONE]).script;
  expect(step.actions).toEqual([
    { verb: "find", pattern: "**/*.js" },
    { verb: "run", command: "make", timeoutMs: 2000 },
  ]);
});

const taskOf = (name: string) => ({ prompt: `Count the lines of ${name}.`, steps: [DONE] });

test("a list of tasks is one reply with a call for each", () => {
  const tasks = [taskOf("a.txt"), taskOf("b.txt")];
  const [[step, last]] = load([{ delegate: tasks }, DONE]).script;
  expect(step.actions).toEqual(tasks.map(({ prompt }) => ({ verb: "delegate", prompt })));
  expect(step.subagents).toMatchObject(tasks);
  expect(last).toMatchObject(DONE);
});

test.each([
  [{ find: "" }, /find/],
  [{ find: "*.js", search: "a" }, /exactly one of/],
  [{ run: { command: "make", timeout: "soon" } }, /run/],
  [{ run: { timeout: "1s" } }, /run/],
  [{ delegate: [] }, /delegate/],
  [{ delegate: [taskOf("a.txt"), { prompt: "Count.", steps: [DONE] }] }, /delegate/],
])("refuses the step %j", (step, message) => {
  expect(() => load([step, DONE])).toThrow(message);
});

test.each(["call", "side"])("the user may stop an agent during a %s, but not type", (during) => {
  const loadWith = (action: object) =>
    load([], { turns: [{ prompt: "Go.", steps: [DONE], ...action }] });
  for (const stop of ["interrupt", "kill"]) {
    expect(JSON.stringify(loadWith({ [stop]: { during } }).turns)).toContain(
      `"during":"${during}"`,
    );
  }
  expect(() => loadWith({ type: { text: "More.", during: "reply" } })).not.toThrow();
  expect(() => loadWith({ type: { text: "More.", during } })).toThrow(/type/);
});
