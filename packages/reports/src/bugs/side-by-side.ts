import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import { describeCacheableShare, describeFixedTokens } from "../content/findings.ts";
import type { Table } from "../content/table.ts";
import type { Report, SessionReport } from "../model/schema.ts";
import { hasPassed, isNotApplicable } from "../model/sessions.ts";
import { counted, NOTHING } from "../model/wording.ts";
import { type AuditResult, standingOf } from "./summary.ts";

type Sessions = Group<SessionReport>;
type Measure = [label: string, of: (sessions: Sessions) => string];

/** Compaction rightly lowers the share, so it is taken from the drills that have none, if they were run. */
export function steadyCacheableShare(sessions: readonly SessionReport[]): string {
  const steady = sessions.filter(({ drill }) => drill?.family === "cost");
  return describeCacheableShare(steady.length > 0 ? steady : sessions);
}

const countOf =
  (standing: string) =>
  (sessions: Sessions): string =>
    `${sessions.filter((session) => standingOf(session) === standing).length}`;

export function totalsSideBySide(report: Report): Table {
  const agents = groupBy(report.sessions, ({ agent }) => agent);
  const standings = unique(["passed", "failed", ...report.sessions.map(standingOf)]);
  const measures: Measure[] = [
    ["version", ([{ agentVersion }]) => agentVersion],
    ...standings.map((standing): Measure => [standing, countOf(standing)]),
    ["fixed tokens", describeFixedTokens],
    ["cacheable share", steadyCacheableShare],
  ];
  const rows = measures.map(([label, of]) => [label, ...agents.map(of)]);
  const head = ["Agent", ...agents.map(([{ agent }]) => agent)];
  return { title: "Side by side", head, rows, notes: [] };
}

/** Several agents, with a column for each. */
export function sideBySide({ report, problems, subject }: AuditResult): Table[] {
  const agents = groupBy(report.sessions, ({ agent }) => agent);
  const table = (title: string, head: string, rows: string[][], notes: string[] = []): Table => ({
    title,
    head: [head, ...agents.map(([{ agent }]) => agent)],
    rows,
    notes,
  });

  const found = problems.filter((problem) => problem.finding || problem.case);
  const fired = unique(found.map(({ bug }) => bug)).sort();
  const rules = fired.map((rule) => [
    rule,
    ...agents.map((sessions) => {
      const own = found.filter(({ bug, session }) => bug === rule && sessions.includes(session));
      return own.map(({ severity }) => severity).sort()[0] ?? NOTHING;
    }),
  ]);

  const suites = groupBy(
    report.sessions.filter(({ drill }) => !drill?.cases),
    ({ suite }) => suite,
  );
  const telling = suites.filter(
    (same) => !same.every((one) => hasPassed(one) || isNotApplicable(one)),
  );
  const others = suites.length - telling.length;
  const drills = telling.map((row) => [
    row[0].suite,
    ...agents.map((sessions) => {
      const own = row.find((session) => sessions.includes(session));
      if (own?.drill?.secondRun?.verdict === "passed") return "failed (unsteady)";
      return own ? standingOf(own) : NOTHING;
    }),
  ]);
  const notes = others > 0 ? [`No agent failed the other ${counted(others, subject)}.`] : [];
  return [
    totalsSideBySide(report),
    table("Rules and laws that were broken", "Bug", rules),
    table("Where they differ or fail", "Name", drills, notes),
  ].filter(({ rows }) => rows.length > 0);
}
