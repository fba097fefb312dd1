import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import {
  type Column,
  counted,
  describeCacheableShare,
  describeFixedTokens,
  hasPassed,
  NOTHING,
  type SessionReport,
  type Table,
  tableOf,
} from "@dhelix-e2e/reports";
import type { Audit } from "./problems.ts";

type Sessions = Group<SessionReport>;
type Measure = [label: string, of: (sessions: Sessions) => string];

export const isNotApplicable = (session: SessionReport): boolean =>
  session.notApplicable !== undefined;

export const standingOf = (session: SessionReport): string =>
  isNotApplicable(session) ? "not applicable" : session.verdict;

/** Compaction rightly lowers the share, so it is taken from the drills that have none, if they were run. */
export function steadyCacheableShare(sessions: readonly SessionReport[]): string {
  const steady = sessions.filter(({ drill }) => drill?.family === "cost");
  return describeCacheableShare(steady.length > 0 ? steady : sessions);
}

const countOf =
  (standing: string) =>
  (sessions: Sessions): string =>
    `${sessions.filter((session) => standingOf(session) === standing).length}`;

function columnsFor<Row>(
  agents: readonly Sessions[],
  cell: (row: Row, sessions: Sessions) => string,
): Column<Row>[] {
  return agents.map((sessions) => [sessions[0].agent, (row) => cell(row, sessions)]);
}

/** Several agents, with a column for each. */
export function sideBySide({ report, problems, subject }: Audit): Table[] {
  const agents = groupBy(report.sessions, ({ agent }) => agent);
  const standings = unique(["passed", "failed", ...report.sessions.map(standingOf)]);
  const measures: Measure[] = [
    ["version", ([{ agentVersion }]) => agentVersion],
    ...standings.map((standing): Measure => [standing, countOf(standing)]),
    ["fixed tokens", describeFixedTokens],
    ["cacheable share", steadyCacheableShare],
  ];
  const totals = tableOf<Measure>("Side by side", measures, [
    ["Agent", ([label]) => label],
    ...columnsFor<Measure>(agents, ([, of], sessions) => of(sessions)),
  ]);

  const found = problems.filter(({ finding }) => finding);
  const rules = tableOf<string>("Rules that fired", unique(found.map(({ id }) => id)).sort(), [
    ["Rule", (rule) => rule],
    ...columnsFor<string>(agents, (rule, sessions) => {
      const own = found.filter(({ id, session }) => id === rule && sessions.includes(session));
      return own.map(({ severity }) => severity).sort()[0] ?? NOTHING;
    }),
  ]);

  const suites = groupBy(report.sessions, ({ suite }) => suite);
  const telling = suites.filter(
    (same) => !same.every((one) => hasPassed(one) || isNotApplicable(one)),
  );
  const others = suites.length - telling.length;
  const drills = tableOf<Sessions>(
    "Where they differ or fail",
    telling,
    [
      ["Name", ([{ suite }]) => suite],
      ...columnsFor<Sessions>(agents, (row, sessions) => {
        const own = row.find((session) => sessions.includes(session));
        if (own?.drill?.secondRun?.verdict === "passed") return "failed (unsteady)";
        return own ? standingOf(own) : NOTHING;
      }),
    ],
    others > 0 ? [`No agent failed the other ${counted(others, subject)}.`] : [],
  );
  return [totals, rules, drills].filter(({ rows }) => rows.length > 0);
}
