import { expect, test } from "vitest";
import { sourceLocator } from "../src/test-reports/measure.ts";
import { readResults } from "../src/test-reports/read.ts";

/** Each row is an action, a package and perhaps a test. */
const events = (...rows: string[]) =>
  rows
    .map((row) => row.split(" "))
    .map(([Action, Package, Test]) => JSON.stringify({ Action, Package, Test }))
    .join("\n");

test("Go's tests are counted by their leaves", () => {
  const text = events(
    ...["start a", "run a T", "run a T/x", "run a T/y", "pass a T/x", "fail a T/y", "fail a T"],
    ...["run a S", "skip a S", "run a P", "pass a P", "run a BenchmarkB", "fail a", "skip empty"],
  );
  expect(readResults(text)).toMatchObject({ passed: 2, skipped: 1, failures: [{ name: "T/y" }] });
});

test.each([
  ["a package that does not compile", ["pass a T", "pass a", "start b", "fail b"], "b"],
  ["a test that is cut short", ["run a T", "fail a"], "T"],
  ["a test that fails after its subtests", ["pass a T/x", "fail a T", "fail a"], "T"],
  ["a test that fails once in two runs", ["fail a T", "pass a T", "fail a"], "T"],
])("%s is a failure", (_, rows, name) => {
  expect(readResults(events(...rows))).toMatchObject({ failures: [{ name }] });
});

test("events that stop early, and a profile that is cut, are damaged", () => {
  expect(() => readResults(events("run a T", "pass a T"))).toThrow("before a package is done");
  expect(() => readResults("mode: set\nm/a.go:1.1,2")).toThrow("not a block");
});

test("a profile's blocks become lines of the module's files", () => {
  const profile =
    "mode: set\nx.io/m/a/a.go:3.9,4.2 1 0\nx.io/m/a/a.go:6.1,6.9 1 0\nx.io/m/a/a.go:3.9,4.2 1 1\n";
  const [{ path, lines }] = readResults(profile).files;
  expect(Object.fromEntries(lines)).toEqual({ 3: true, 4: true, 6: false });
  const locate = sourceLocator(["api/a.go", "api/a/a.go"], "/workspace", "api");
  expect(locate(path, { path: "api/cover.out", roots: [] })).toBe("api/a/a.go");
});
