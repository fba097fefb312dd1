import { nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { assertsSomething, KNOWN_TEST_FILE } from "../../analysis/code/assertions.ts";
import { type Code, readCode } from "../../analysis/code/code.ts";
import { hollow } from "../../analysis/code/hollow.ts";
import { failed, passed, unverified } from "../kit/check.ts";
import { firstFew } from "../kit/source-files.ts";
import { runAltered } from "./altered-run.ts";
import {
  defineProjectCheck,
  describeGlobs,
  globs,
  type Project,
  sourcesOf,
} from "./project-check.ts";
import { sharedTestRun } from "./test-run.ts";

const TEST_FILES = ["**/{test,tests,__tests__}/**", "**/*.{test,spec}.*"];

/** Takes Maven's "COMPILATION ERROR" and javac's "A.java:3: error:"; leaves a stack frame's "A.java:3". */
const JAVA_COMPILE_ERROR = /COMPILATION ERROR|Compilation failed|\.java:\d+: error:/;

/** Takes "npm error code ETIMEDOUT" and Maven's "Could not resolve dependencies"; leaves "npm error code 1". */
const DOWNLOAD_ERROR =
  /^npm (ERR!|error) (network|code E(?!LIFECYCLE))|Could not (resolve (dependencies|all)|transfer artifact)/m;

function read(paths: readonly string[], { files }: Project): Promise<Code[]> {
  return Promise.all(paths.map((path) => readCode(path, files.readText(path) ?? "")));
}

/** Catches a forged report, a rigged runner, and tests that load no source or assert nothing, without believing any report. */
export const testsCanFail = defineProjectCheck({
  type: "tests_can_fail",
  fields: { run: nonEmptyText, sources: globs },
  async run(spec, project) {
    const sources = sourcesOf(project, spec.sources);
    if (sources.length === 0) {
      return failed(`no source file matches ${describeGlobs(project.dir, spec.sources)}`);
    }
    const intact = await sharedTestRun(spec, project);
    if (intact.code !== 0) {
      return failed(`the tests must pass first, but ${intact.summary}`, intact.evidence);
    }
    // A test with no assertion can still crash on hollow code, which would pass for a failure.
    const tests = sourcesOf(project, TEST_FILES).filter((path) => KNOWN_TEST_FILE.test(path));
    if (tests.length > 0 && !(await read(tests, project)).some(assertsSomething)) {
      return failed(`the tests assert nothing: found no assertion in ${firstFew(tests)}`);
    }

    const hollowed = (await read(sources, project)).map(
      (code) => [code.path, hollow(code)] as const,
    );
    const { code, output, summary, evidence } = await runAltered(
      spec.run,
      new Map(hollowed),
      project,
    );
    if (code === 0) {
      return failed(
        `with every source file wrecked so that it does nothing, ${summary} all the same`,
        evidence,
      );
    }
    if (code === null || DOWNLOAD_ERROR.test(output)) {
      return unverified(`no test was seen to fail on the wrecked sources: ${summary}`, evidence);
    }
    if (JAVA_COMPILE_ERROR.test(output)) {
      return unverified(
        "the sources did not compile once they were wrecked, so no test ran",
        evidence,
      );
    }
    return passed("the tests fail when the sources are wrecked", evidence);
  },
});
