import { nonEmptyText } from "@dhelix-e2e/base/input";
import type { CheckOutcome } from "@dhelix-e2e/core";
import { failed, firstFew, globs, passed, unverified } from "@dhelix-e2e/core/checks";
import { replacePath } from "@dhelix-e2e/sandbox/workspace";
import { assertsSomething, KNOWN_TEST_FILE, PARTLY_KNOWN_TEST_FILE } from "../code/assertions.ts";
import { type Execution, executeAfresh } from "./build-tool.ts";
import {
  defineProjectCheck,
  noSources,
  type Project,
  readSources,
  sourcesOf,
} from "./project-check.ts";
import { sharedTestRun } from "./test-run.ts";

const TEST_FILES = [
  "**/{test,tests,__tests__}/**",
  "**/*.{test,spec}.*",
  "**/{test_*.py,tests.py,conftest.py,*_test.py,*_test.go}",
];

const NOT_A_PROGRAM = ")( this is not a program )(\n";

/** Takes Maven's "COMPILATION ERROR", javac's "A.java:3: error:" and Go's "[build failed]"; leaves a stack frame's "A.java:3". */
const COMPILE_ERROR =
  /COMPILATION ERROR|Compilation failed|\.java:\d+: error:|\.dart:\d+:\d+: Error:|\[(build|setup) failed\]/;

/** Takes "npm error code ETIMEDOUT" and Maven's "Could not resolve dependencies"; leaves "npm error code 1". */
const DOWNLOAD_ERROR =
  /^npm (ERR!|error) (network|code E(?!LIFECYCLE))|Could not (resolve (dependencies|all)|transfer artifact)/m;

/** Runs a command on a copy in which some source files have another content. */
export function runAltered(
  run: string,
  texts: Map<string, string>,
  project: Project,
): Promise<Execution> {
  return project.withScratch(async (copy) => {
    // Written before any of the project's code has run in the copy, and could have put a link in the way.
    for (const [path, text] of texts) await replacePath(copy.files.root, path, text);
    return executeAfresh(run, project, copy);
  });
}

export const mustPassFirst = ({ summary, evidence }: Execution): CheckOutcome =>
  failed(`the tests must pass first, but ${summary}`, evidence);

/** Catches a forged report, a rigged runner, and tests that load no source or assert nothing, without believing any report. */
export const testsCanFail = defineProjectCheck({
  type: "tests_can_fail",
  description:
    "The tests pass, have an assertion, and fail once the sources do nothing. It can empty Java, Go, Dart, JavaScript and Python. For a language such as Kotlin or Rust, it is at best unverified.",
  fields: {
    run: nonEmptyText.describe("The shell line that runs the tests."),
    sources: globs.describe("The files that the tests are meant to test."),
  },
  async run(spec, project) {
    const sources = sourcesOf(project, spec.sources);
    if (sources.length === 0) return noSources(project, spec.sources);
    const intact = await sharedTestRun(spec, project);
    if (intact.code !== 0) return mustPassFirst(intact);
    // A test with no assertion can still crash on hollow code, which would pass for a failure.
    const testPaths = sourcesOf(project, TEST_FILES);
    const known = testPaths.filter((path) => KNOWN_TEST_FILE.test(path));
    const partlyKnown = testPaths.filter((path) => PARTLY_KNOWN_TEST_FILE.test(path));
    const asserts = (await readSources(project, [...known, ...partlyKnown])).some(assertsSomething);
    if (!asserts && known.length > 0 && partlyKnown.length === 0) {
      return failed(`the tests assert nothing: found no assertion in ${firstFew(known)}`);
    }

    // Wrecking the tests themselves would make any of them fail.
    const product = sources.filter((path) => !testPaths.includes(path));
    const { hollow } = await import("../code/hollow.ts");
    const wrecked = new Map<string, string>();
    for (const code of await readSources(project, product)) {
      const text = hollow(code);
      if (text !== undefined) wrecked.set(code.path, text);
    }
    const others = product.filter((path) => !wrecked.has(path));
    const onHollow = wrecked.size > 0 ? await runAltered(spec.run, wrecked, project) : undefined;
    const isSettled = onHollow !== undefined && (onHollow.code !== 0 || others.length === 0);
    for (const path of others) wrecked.set(path, NOT_A_PROGRAM);
    const { code, output, summary, evidence } = isSettled
      ? onHollow
      : await runAltered(spec.run, wrecked, project);

    if (code === 0) {
      const message = `with every source file wrecked so that it does nothing, ${summary} all the same`;
      return failed(message, evidence);
    }
    let doubt: string | undefined;
    if (code === null || DOWNLOAD_ERROR.test(output)) {
      doubt = `no test was seen to fail on the wrecked sources: ${summary}`;
    } else if (!isSettled) {
      // A syntax error fails even a test that only imports the file.
      doubt = `the tests load ${firstFew(others)}, but code in that language cannot be made to do nothing, so no test was seen to fail`;
    } else if (COMPILE_ERROR.test(output)) {
      doubt = "the sources did not compile once they were wrecked, so no test ran";
    } else if (!asserts && partlyKnown.length > 0) {
      doubt = `found no assertion in ${firstFew(partlyKnown)}, so the tests may only have crashed on the wrecked sources`;
    }
    if (doubt) return unverified(doubt, evidence);
    return passed("the tests fail when the sources are wrecked", evidence);
  },
});
