import type { Plugin } from "@dhelix-e2e/core";
import { backwardCompatible } from "./calls/backward-compatible.ts";
import { examples } from "./calls/examples.ts";
import { hiddenTests } from "./calls/hidden-tests.ts";
import { acceptance } from "./checks/acceptance.ts";
import { build } from "./checks/build.ts";
import { codeRules, truthfulReview } from "./checks/code-rules.ts";
import { command } from "./checks/command.ts";
import { convention } from "./checks/convention.ts";
import { coverage } from "./checks/coverage.ts";
import { mutation } from "./checks/mutation.ts";
import { tests } from "./checks/tests.ts";
import { testsCanFail } from "./checks/tests-can-fail.ts";
import { excuseUnbuilt } from "./checks/unbuilt.ts";
import { suiteProblems } from "./suite-rules.ts";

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
  suiteProblems,
  excuse: excuseUnbuilt,
  async beforeLive(suite, context) {
    if (suite.kind !== "stack" || !suite.script) return;
    const { requireProof } = await import("./proof.ts");
    await requireProof(suite, context);
  },
};
