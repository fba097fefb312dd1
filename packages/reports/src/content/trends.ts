// The viewer shares this file, so it needs no Node API.
import { type Group, groupBy, knownSum, sum, unique } from "@dhelix-e2e/base";
import type { Report } from "../model/schema.ts";
import { hasPassed, isTrial, repeatsOf, setupOf } from "../model/sessions.ts";
import { describeSetup } from "../model/wording.ts";

export type TrendPoint = ReturnType<typeof trendPoints>[number];
export type Trend = ReturnType<typeof trendOf>;
export type TrendValue = Trend["values"][number];

/** A point is one run's sessions of one suite, agent and source of replies. */
export function trendPoints({ runId, createdAt, sessions }: Report) {
  return repeatsOf(sessions).map((repeats) => ({
    runId,
    createdAt,
    suite: repeats[0].suite,
    agentVersion: repeats[0].agentVersion,
    ...setupOf(repeats[0]),
    passed: repeats.filter(hasPassed).length,
    trials: repeats.filter(isTrial).length,
    costUsd: knownSum(repeats.map(({ usage }) => usage.costUsd)),
    findings: sum(repeats.map(({ findings = [] }) => findings.length)),
  }));
}

/** A night lasts from noon to noon in local time, and is named by its evening. */
function nightOf(createdAt: string): string {
  const moment = new Date(createdAt);
  const minutesBack = 12 * 60 + moment.getTimezoneOffset();
  return new Date(moment.getTime() - minutesBack * 60_000).toISOString().slice(0, 10);
}

interface Grouping {
  title: string;
  keyOf(point: TrendPoint): string;
  labelOf(point: TrendPoint): string;
}

const byNight = ({ createdAt }: TrendPoint): string => nightOf(createdAt);
const byVersion = ({ agentVersion }: TrendPoint): string => agentVersion;

export const GROUPINGS = {
  run: {
    title: "Run",
    keyOf: ({ runId }) => runId,
    labelOf: ({ createdAt }) => createdAt.slice(5, 16).replace("T", " "),
  },
  night: { title: "Night", keyOf: byNight, labelOf: byNight },
  version: { title: "Agent version", keyOf: byVersion, labelOf: byVersion },
} satisfies Record<string, Grouping>;

/** `points` come oldest first. The series are those of `all`, so that each keeps its number whichever are shown. */
export function trendOf(points: readonly TrendPoint[], { keyOf, labelOf }: Grouping, all = points) {
  const columns = groupBy(points, keyOf);
  // Live, replayed and scripted sessions are never pooled.
  const series = unique(all.map(describeSetup));
  /** The sessions of one agent and source of replies in one run, night or version. It links to its newest run. */
  const pooled = (same: Group<TrendPoint>, column: number) => ({
    column,
    series: series.indexOf(describeSetup(same[0])),
    versions: unique(same.map(byVersion)),
    runId: same.at(-1)?.runId ?? "",
    passed: sum(same.map(({ passed }) => passed)),
    trials: sum(same.map(({ trials }) => trials)),
    costUsd: knownSum(same.map(({ costUsd }) => costUsd)),
    findings: sum(same.map(({ findings }) => findings)),
  });
  return {
    columns: columns.map(([first]) => labelOf(first)),
    series,
    values: columns.flatMap((inColumn, at) =>
      groupBy(inColumn, describeSetup).map((same) => pooled(same, at)),
    ),
  };
}
