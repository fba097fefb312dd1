import * as all from "./all.ts";
import type { Check } from "./kit/check.ts";

/** The checks of a conversation and of the files that it left, by type. Plug-ins add the others. */
export const CHECKS: readonly Check[] = Object.values(all)
  .flat()
  .sort((a, b) => (a.type < b.type ? -1 : 1));
