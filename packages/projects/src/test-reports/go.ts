import { asString, isObject, parseJson } from "@dhelix-e2e/base";
import { DamagedReport, noTests, type TestResults } from "./results.ts";

const ENDINGS = new Set(["pass", "fail", "skip"]);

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
    const action = asString(event.Action);
    if (ENDINGS.has(action) && test.ending !== "fail") test.ending = action;
  }
  // A benchmark has no ending.
  return [...tests.values()].filter(({ name, ending }) => ending || !name.startsWith("Benchmark"));
}

/** Reads what `go test -json` prints. */
export function readGoEvents(text: string): TestResults {
  const results = noTests();
  const tests = testsIn(text);
  const ended = new Set(tests.filter((one) => !one.name && one.ending).map((one) => one.package));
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
