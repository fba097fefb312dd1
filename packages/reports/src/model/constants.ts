/** Apart from the schema, so that a run which only writes a report does not build it. */
export const REPORT_FORMAT_VERSION = 1;
export const STANDINGS = [
  "passed",
  "failed",
  "diverged",
  "errored",
  "unverified",
  "cancelled",
  "unfinished",
] as const;

export const ANSWERS = [
  "regressed",
  "improved",
  "no difference detected",
  "too few repeats",
  "not comparable",
] as const;
