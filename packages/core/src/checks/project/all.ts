import type { Plugin } from "../../plugins/plugin.ts";
import { hiddenTestProblems } from "../../suite/hidden-test-rules.ts";
import { structureProblems } from "../../suite/stack-rules.ts";
import { backwardCompatible } from "../calls/backward-compatible.ts";
import { examples } from "../calls/examples.ts";
import { hiddenTests } from "../calls/hidden-tests.ts";
import { codeRules, truthfulReview } from "../files/code-rules.ts";
import { acceptance } from "./acceptance.ts";
import { build } from "./build.ts";
import { command } from "./command.ts";
import { convention } from "./convention.ts";
import { coverage } from "./coverage.ts";
import { mutation } from "./mutation.ts";
import { tests } from "./tests.ts";
import { testsCanFail } from "./tests-can-fail.ts";
import { excuseUnbuilt } from "./unbuilt.ts";

/** Builds, tests, calls and reads a project's code. This is all that core gets to see of it. */
export const projects: Plugin = {
  checks: [
    acceptance,
    backwardCompatible,
    build,
    codeRules,
    command,
    convention,
    coverage,
    examples,
    hiddenTests,
    mutation,
    tests,
    testsCanFail,
    truthfulReview,
  ],
  suiteProblems: (suite) => [...structureProblems(suite), ...hiddenTestProblems(suite)],
  excuse: excuseUnbuilt,
  async beforeLive(suite, { settings, plugins, say }) {
    if (suite.kind !== "stack" || !suite.script) return;
    const { requireProof } = await import("../../run/planning/proof.ts");
    await requireProof(suite, settings, plugins, say);
  },
};
