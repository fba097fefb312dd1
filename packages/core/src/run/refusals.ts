import type { SessionSummary } from "../domain/summary.ts";

/** A run stops when this many sessions of one model in a row end on a refused key or a spent quota. */
export const MAX_REFUSALS = 3;

/** Whether a session ended on an error that the next one would meet too. A rate limit passes, so it is not one. */
export function wasRefused({ end, turns }: SessionSummary): boolean {
  if (end?.cause !== "upstream") return false;
  const failure = turns.at(-1)?.exchanges.findLast((one) => one.error !== undefined)?.failure;
  return failure === "key" || failure === "quota";
}

export function refusalMessage(runId: string, model: string): string {
  const cause = `${MAX_REFUSALS} sessions of ${model} in a row ended on an authentication or quota error`;
  return `The run was stopped, because ${cause}. Correct the key, then run \`dhelix-e2e resume ${runId}\`.`;
}
