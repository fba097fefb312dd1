import { isObject } from "@dhelix-e2e/base";
import * as all from "./all.ts";
import type { Check } from "./kit/check.ts";

const isCheck = (exported: unknown): exported is Check => isObject(exported) && "run" in exported;

/** The checks of a conversation and of the files that it left, by type. Plug-ins add the others. */
export const CHECKS: readonly Check[] = Object.values<unknown>(all)
  .flat()
  .filter(isCheck)
  .sort((a, b) => (a.type < b.type ? -1 : 1));
