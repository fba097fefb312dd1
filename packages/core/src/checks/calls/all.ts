import type { Check } from "../kit/check.ts";
import { backwardCompatible } from "./backward-compatible.ts";
import { examples } from "./examples.ts";
import { hiddenTests } from "./hidden-tests.ts";

/** Checks that call the agent's code. */
export const CALL_CHECKS: readonly Check[] = [backwardCompatible, examples, hiddenTests];
