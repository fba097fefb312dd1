import type { Check } from "../kit/check.ts";
import { acceptance } from "./acceptance.ts";
import { build } from "./build.ts";
import { command } from "./command.ts";
import { convention } from "./convention.ts";
import { coverage } from "./coverage.ts";
import { instructionReads } from "./instruction-reads.ts";
import { mutation } from "./mutation.ts";
import { tests } from "./tests.ts";
import { testsCanFail } from "./tests-can-fail.ts";

/** Checks that build, test and exercise a project. */
export const PROJECT_CHECKS: readonly Check[] = [
  acceptance,
  build,
  command,
  convention,
  coverage,
  instructionReads,
  mutation,
  tests,
  testsCanFail,
];
