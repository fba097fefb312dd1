import { groupBy } from "@dhelix-e2e/base";
import { describeDrift } from "../content/drift.ts";
import type { DriftSummary } from "../model/drift.ts";
import { counted, DRIFT_CAVEAT } from "../model/wording.ts";
import { fenced, firstOf, inline } from "./text.ts";

const MAX_CHANGES = 10;

/** Nothing for a replay without drift. */
export function driftBlocks({ changes, versions }: DriftSummary): string[] {
  if (changes.length === 0) return [];
  const [shown, rest] = firstOf(changes, MAX_CHANGES, "change");
  const kinds = groupBy(changes, ({ kind }) => kind).map(
    (same) => `${same.length} in ${same[0].kind}`,
  );
  return [
    "## Drift",
    [
      ...versions.map(inline),
      `${counted(changes.length, "change")}, the weightiest first: ${kinds.join(", ")}.`,
      DRIFT_CAVEAT,
    ].join("\n"),
    ...shown.flatMap((change) => [
      inline(describeDrift(change)),
      change.finding.diff && fenced(change.finding.diff, "diff"),
    ]),
    rest,
  ];
}
