import type { Check } from "../check.ts";
import { build } from "./build.ts";
import { command } from "./command.ts";
import { coverage } from "./coverage.ts";
import { instructionReads } from "./instruction-reads.ts";
import { tests } from "./tests.ts";
import { testsCanFail } from "./tests-can-fail.ts";

/** Checks that build, test and exercise a project. */
export const PROJECT_CHECKS: readonly Check[] = [build, command, coverage, instructionReads, tests, testsCanFail];
