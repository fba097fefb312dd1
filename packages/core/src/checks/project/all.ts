import type { Check } from "../check.ts";
import { command } from "./command.ts";
import { instructionReads } from "./instruction-reads.ts";

/** Checks that build, test and exercise a project. */
export const PROJECT_CHECKS: readonly Check[] = [command, instructionReads];
