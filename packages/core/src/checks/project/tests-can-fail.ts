import { nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { failed, passed } from "../kit/check.ts";
import { runAltered } from "./altered-run.ts";
import { defineProjectCheck, describeGlobs, globs, sourcesOf } from "./project-check.ts";
import { sharedTestRun } from "./test-run.ts";

const WRECK = ")( this is not a program )(\n";

/** Catches a forged report, a rigged runner and tests that load no source, without believing any report. */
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
    const wrecked = await runAltered(
      spec.run,
      new Map(sources.map((path) => [path, WRECK])),
      project,
    );
    if (wrecked.code !== 0) {
      return passed("the tests fail when the sources are wrecked", wrecked.evidence);
    }
    return failed(
      `with every source file wrecked, ${wrecked.summary} all the same`,
      wrecked.evidence,
    );
  },
});
