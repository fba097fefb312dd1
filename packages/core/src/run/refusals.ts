import type { SessionSummary } from "../domain/summary.ts";

/** A run stops when this many sessions of one model in a row end on a refused key or a spent quota. */
export const MAX_REFUSALS = 3;

/** Takes "You exceeded your current quota"; leaves "Rate limit reached". */
const OUT_OF_QUOTA = /quota|billing|credit|balance/i;
/** Takes "API key not valid"; leaves "Unknown parameter". */
const BAD_KEY = /api.?key/i;

/** Whether a session ended on an error that the next one would meet too. A rate limit passes, so it is not one. */
export function wasRefused({ end, turns }: SessionSummary): boolean {
  if (end?.cause !== "upstream") return false;
  const { status = 0, error = "" } =
    turns.at(-1)?.exchanges.findLast((one) => one.error !== undefined) ?? {};
  return (
    [401, 402, 403].includes(status) ||
    OUT_OF_QUOTA.test(error) ||
    (status === 400 && BAD_KEY.test(error))
  );
}

export function refusalMessage(runId: string, model: string): string {
  const cause = `${MAX_REFUSALS} sessions of ${model} in a row ended on an authentication or quota error`;
  return `The run was stopped, because ${cause}. Correct the key, then run \`dhelix-e2e resume ${runId}\`.`;
}
