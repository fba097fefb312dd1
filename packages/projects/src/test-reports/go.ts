/** Reads what `go test -json` prints, and what `-coverprofile` writes. */
import { asString, isObject, parseJson } from "@dhelix-e2e/base";
import {
  addHit,
  type CoverageResults,
  DamagedReport,
  type LineHits,
  type TestResults,
} from "./results.ts";

/** Takes `example.com/m/a.go:3.24,5.2 1 0`: from line and column, to line and column, statements, runs. */
const BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$/;
const MAX_LINE = 1_000_000;
const ENDINGS = new Set(["pass", "fail", "skip"]);

export function isGoEvents(text: string): boolean {
  return /^\{.*"Action":\s*"(start|run|pass|fail|skip|build-fail)"/m.test(text);
}

export function isGoProfile(text: string): boolean {
  return /^mode: (set|count|atomic)\s/.test(text);
}

interface GoTest {
  package: string;
  /** Empty for the package as a whole. */
  name: string;
  ending?: string;
  output: string;
}

function testsIn(text: string): GoTest[] {
  const tests = new Map<string, GoTest>();
  for (const event of text.split("\n").map(parseJson).filter(isObject)) {
    const about = { package: asString(event.Package), name: asString(event.Test) };
    if (about.package === "") continue;
    const key = `${about.package} ${about.name}`;
    const test = tests.get(key) ?? { ...about, output: "" };
    tests.set(key, test);
    test.output += asString(event.Output);
    // With -count, one failure among the repeats is a failure.
    if (ENDINGS.has(asString(event.Action)) && test.ending !== "fail")
      test.ending = asString(event.Action);
  }
  // A benchmark has no ending.
  return [...tests.values()].filter(({ name, ending }) => ending || !name.startsWith("Benchmark"));
}

export function readGoEvents(text: string): TestResults {
  const results: TestResults = { kind: "tests", passed: 0, skipped: 0, failures: [] };
  const tests = testsIn(text);
  const ended = new Set(
    tests.filter(({ name, ending }) => !name && ending).map((test) => test.package),
  );
  if (tests.some((test) => !ended.has(test.package))) {
    throw new DamagedReport("its events stop before a package is done");
  }
  const hasFailed = ({ ending }: GoTest): boolean => ending === "fail" || ending === undefined;
  const parentsOf = (test: GoTest): string[] => {
    const steps = test.name ? test.name.split("/") : [];
    return steps.map((_, length) => `${test.package} ${steps.slice(0, length).join("/")}`);
  };
  const parents = new Set(tests.flatMap(parentsOf));
  const explained = new Set(tests.filter(hasFailed).flatMap(parentsOf));
  // A package or a test with subtests counts only where it fails by itself, as when it does not compile.
  for (const test of tests) {
    const key = `${test.package} ${test.name}`;
    if (hasFailed(test) && !explained.has(key)) {
      const message = test.output.replace(/^\s*(=== |--- ).*\n/gm, "").trim();
      results.failures.push({ name: test.name || test.package, message: message || "it failed" });
    } else if (test.name && !parents.has(key)) {
      results[test.ending === "skip" ? "skipped" : "passed"]++;
    }
  }
  return results;
}

/** Go counts blocks of statements. Each line of a block is given the block's count. */
export function readGoProfile(text: string): CoverageResults {
  const blocks = new Map<string, { path: string; first: number; last: number; ran: boolean }>();
  for (const line of text.split("\n").map((one) => one.trim())) {
    if (line === "" || line.startsWith("mode: ")) continue;
    const [, path, first, last, statements, runs] = BLOCK.exec(line) ?? [];
    if (path === undefined || Number(last) > MAX_LINE)
      throw new DamagedReport("a line is not a block of code");
    // With -coverpkg, each package's tests report every block.
    const place = line.replace(/ \d+$/, "");
    const ran = Number(runs) > 0 || blocks.get(place)?.ran === true;
    if (statements !== "0")
      blocks.set(place, { path, first: Number(first), last: Number(last), ran });
  }
  const files = new Map<string, LineHits>();
  for (const { path, first, last, ran } of blocks.values()) {
    const lines = files.get(path) ?? new Map();
    files.set(path, lines);
    for (let line = first; line <= last; line++) addHit(lines, line, ran);
  }
  return {
    kind: "coverage",
    roots: [],
    files: [...files].map(([path, lines]) => ({ path, lines })),
  };
}
