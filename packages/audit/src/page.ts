/** What a maintainer reads after an audit. */
import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import { harmOf } from "@dhelix-e2e/fixtures/rules";
import {
  agentsOf,
  bullets,
  clip,
  counted,
  describeCacheableShare,
  describeFixedTokens,
  documentOf,
  fenced,
  formatTime,
  hasPassed,
  inline,
  longTableBlocks,
  NOTHING,
  placeOf,
  renderAnnotations,
  type SessionReport,
  type Table,
} from "@dhelix-e2e/reports";
import {
  type Audit,
  isError,
  isUnsteady,
  missedHardSpot,
  newProblems,
  type Problem,
  STOPPED,
  undecided,
} from "./problems.ts";

type Sessions = Group<SessionReport>;
type Measure = [label: string, of: (sessions: Sessions) => string];

const isNotApplicable = (session: SessionReport): boolean => session.notApplicable !== undefined;

export const standingOf = (session: SessionReport): string =>
  isNotApplicable(session) ? "not applicable" : session.verdict;

/** Compaction rightly lowers the share, so it is taken from the drills that have none, if they were run. */
function steadyCacheableShare(sessions: readonly SessionReport[]): string {
  const steady = sessions.filter(({ drill }) => drill?.family === "cost");
  return describeCacheableShare(steady.length > 0 ? steady : sessions);
}

const countOf =
  (standing: string) =>
  (sessions: Sessions): string =>
    `${sessions.filter((session) => standingOf(session) === standing).length}`;

/** Several agents, with a column for each. */
function sideBySide({ report, problems, subject }: Audit): Table[] {
  const agents = groupBy(report.sessions, ({ agent }) => agent);
  const table = (title: string, head: string, rows: string[][], notes: string[] = []): Table => ({
    title,
    head: [head, ...agents.map(([{ agent }]) => agent)],
    rows,
    notes,
  });
  const standings = unique(["passed", "failed", ...report.sessions.map(standingOf)]);
  const measures: Measure[] = [
    ["version", ([{ agentVersion }]) => agentVersion],
    ...standings.map((standing): Measure => [standing, countOf(standing)]),
    ["fixed tokens", describeFixedTokens],
    ["cacheable share", steadyCacheableShare],
  ];
  const totals = measures.map(([label, of]) => [label, ...agents.map(of)]);

  const found = problems.filter(({ finding }) => finding);
  const fired = unique(found.map(({ id }) => id)).sort();
  const rules = fired.map((rule) => [
    rule,
    ...agents.map((sessions) => {
      const own = found.filter(({ id, session }) => id === rule && sessions.includes(session));
      return own.map(({ severity }) => severity).sort()[0] ?? NOTHING;
    }),
  ]);

  const suites = groupBy(report.sessions, ({ suite }) => suite);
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
    table("Side by side", "Agent", totals),
    table("Rules that fired", "Rule", rules),
    table("Where they differ or fail", "Name", drills, notes),
  ].filter(({ rows }) => rows.length > 0);
}

const MAX_NAMED = 6;
const MAX_MESSAGE = 700;
const MAX_CHECKS = 4;

/** One thing to mend: a rule wherever it fired, or a drill with all that failed in it. */
type Entry = Group<Problem>;

function nameSome(names: readonly string[]): string {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

const suitesOf = (sessions: readonly SessionReport[]): string =>
  nameSome(unique(sessions.map(({ suite }) => suite)));

/**
 * One cause is one entry. A provider that refuses a request ends the conversation, and all that fails after that follows
 * from it. A call that was dropped has no result to check.
 */
function withoutConsequences(problems: readonly Problem[]): Problem[] {
  return groupBy(problems, ({ session }) => session.id).flatMap((same) => {
    const isExplained =
      same.some((problem) => problem.finding && isError(problem)) &&
      same.some(({ id }) => id === STOPPED);
    if (isExplained) return same.filter(({ finding }) => finding);
    const dropsCalls = same.some(({ id }) => id === "call-dropped");
    return same.filter(({ isUnanswered }) => !(dropsCalls && isUnanswered));
  });
}

function entriesOf(problems: readonly Problem[]): Entry[] {
  const entries = groupBy(withoutConsequences(problems), ({ session, id, severity, finding }) =>
    finding ? [session.agent, id, severity] : [session.agent, session.suite],
  );
  return entries.toSorted(([a], [b]) => Number(!a.finding) - Number(!b.finding));
}

function ruleBlocks(entry: Entry, { subject }: Audit): string[] {
  const [{ finding, id, message }] = entry;
  if (!finding) return [];
  const sessions = entry.map(({ session }) => session);
  return [
    inline(harmOf(id)),
    fenced([`${placeOf(finding)}: ${message}`, finding.evidence ?? ""].join("\n")),
    inline(`Seen in ${counted(sessions.length, subject)}: ${suitesOf(sessions)}.`),
  ];
}

/** A drill that was cut short has not shown the harm that it looks for. */
const CUT_SHORT = {
  time_limit: "The agent ran out of time.",
  crash: "The agent crashed, or ended a turn with an error.",
};

function drillBlocks(entry: Entry): string[] {
  const { drill, stoppedBy } = entry[0].session;
  const messages = unique(entry.map(({ message }) => clip(message, MAX_MESSAGE)));
  return [
    missedHardSpot(entry[0].session)
      ? "The agent stopped before the hard spot."
      : inline(stoppedBy ? CUT_SHORT[stoppedBy] : (drill?.harm ?? "")),
    drill ? inline(`The drill: ${drill.description}`) : "",
    fenced(messages.slice(0, MAX_CHECKS).join("\n")),
  ];
}

function entrySection(title: string, entries: readonly Entry[], audit: Audit): string[] {
  const namesAgent = agentsOf(audit.report.sessions).length > 1;
  const blocks = entries.flatMap((entry, at) => {
    const [{ session, finding, id }] = entry;
    const name = finding ? id : `${session.suite} failed`;
    const unsteady = entry.every(isUnsteady);
    return [
      `### ${at + 1}. ${inline(namesAgent ? `${session.agent}: ${name}` : name)}${unsteady ? " (unsteady)" : ""}`,
      unsteady ? "This did not come again in a second run, so the command below may pass." : "",
      ...(finding ? ruleBlocks(entry, audit) : drillBlocks(entry)),
      fenced(session.reproduce, "sh"),
    ];
  });
  return blocks.length > 0 ? [`## ${title}`, ...blocks] : [];
}

function listSection(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`## ${title}`, bullets(lines)] : [];
}

/** Sessions with the same message take one line. */
function reasonLines(sessions: readonly SessionReport[]): string[] {
  return groupBy(sessions, ({ agent, message }) => [agent, message]).map((same) => {
    const [{ agent, notApplicable, verdict, message }] = same;
    return `${suitesOf(same)} (${agent}): ${notApplicable ?? `${verdict}. ${message}`}`;
  });
}

function baselineSections({ baseline }: Audit): string[] {
  if (!baseline) return [];
  const mended = baseline.mended.map(
    ({ agent, drill, problem }) => `${problem}, in ${drill} (${agent})`,
  );
  const known = entriesOf(baseline.known).map((entry) => {
    const [{ session, finding, id }] = entry;
    const where = suitesOf(entry.map((problem) => problem.session));
    return `${finding ? `${id}, in ${where}` : `${where} fails`} (${session.agent})`;
  });
  return [
    ...listSection("Mended", mended),
    mended.length > 0 ? "Take them out of the baseline with `--update-baseline`." : "",
    ...listSection(inline(`Known from ${baseline.path}`), known),
  ];
}

function headline(audit: Audit, errors: number, warnings: number): string {
  const agents = agentsOf(audit.report.sessions);
  const who = agents.length === 1 ? agents[0] : counted(agents.length, "agent");
  const noun = audit.baseline ? "new error" : "error";
  const open = undecided(audit.report).length;
  const counts = [
    errors > 0 ? counted(errors, noun) : `no ${noun}s`,
    ...(warnings > 0 ? [counted(warnings, "warning")] : []),
    ...(open > 0 ? [`${open} with no result`] : []),
  ];
  return `# ${inline(`Audit of ${who}: ${counts.join(", ")}`)}`;
}

function overview(audit: Audit): string[] {
  const { sessions, usage, missingAgents } = audit.report;
  const standings = groupBy(sessions, standingOf)
    .sort((a, b) => b.length - a.length)
    .map((same) => `${same.length} ${standingOf(same[0])}`);
  const time = usage.durationMs ? ` in ${formatTime(usage.durationMs)}` : "";
  const seed = audit.seed === undefined ? "" : ` The seed was ${audit.seed}.`;
  const tally = `${counted(sessions.length, audit.subject)}${time}: ${standings.join(", ")}.${seed}`;
  const missing = missingAgents.length > 0 ? ` Not installed: ${missingAgents.join(", ")}.` : "";
  if (unique(sessions.map(({ agent }) => agent)).length > 1) {
    const tables = sideBySide(audit).flatMap((table) => longTableBlocks(table, Infinity));
    return [inline(tally + missing), ...tables];
  }
  const cost = `Fixed tokens in each request: ${describeFixedTokens(sessions)}. Cacheable share: ${steadyCacheableShare(sessions)}.`;
  return [[tally + missing, cost].map(inline).join("\n")];
}

/** What a maintainer reads after an audit, as Markdown that also reads well in a terminal. */
export function renderAuditPage(audit: Audit): string {
  const entries = entriesOf(newProblems(audit));
  const errors = entries.filter(([first]) => isError(first));
  const warnings = entries.filter(([first]) => !isError(first));
  return documentOf([
    headline(audit, errors.length, warnings.length),
    ...overview(audit),
    ...entrySection("Errors", errors, audit),
    ...entrySection("Warnings", warnings, audit),
    ...listSection("No result", reasonLines(undecided(audit.report))),
    ...baselineSections(audit),
    ...listSection("Not applicable", reasonLines(audit.report.sessions.filter(isNotApplicable))),
  ]);
}

/** Leaves out the drills that a baseline accounts for, which would crowd out the new problems. */
export function renderAuditAnnotations(audit: Audit): string {
  const troubled = new Set(newProblems(audit).map(({ session }) => session));
  return renderAnnotations({ sessions: [...troubled, ...undecided(audit.report)] });
}
