import { groupBy, unique } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { harmOf } from "@dhelix-e2e/fixtures/rules";
import {
  agentsOf,
  type Blocks,
  type Bug,
  bugsOf,
  bullets,
  casesBegun,
  checksOfCases,
  clip,
  counted,
  describeFixedTokens,
  entry as entryOf,
  fenced,
  formatTime,
  isAlone,
  isError,
  isTrial,
  kindOfCase,
  linesOf,
  longTableBlocks,
  missedHardSpot,
  type Problem,
  placeOf,
  renderAnnotations,
  type SessionReport,
  section,
  type TextDocument,
  toMarkdown,
} from "@dhelix-e2e/reports";
import { type Audit, auditExitCode, drillName, newProblems, undecided } from "./problems.ts";
import { requestChange } from "./request-change.ts";
import { harmOfAdvice } from "./search/advice.ts";
import { isNotApplicable, sideBySide, standingOf, steadyCacheableShare } from "./side-by-side.ts";

const MAX_NAMED = 6;
const MAX_MESSAGE = 700;
const MAX_CHECKS = 4;

function nameSome(names: readonly string[]): string {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

const suitesOf = (sessions: readonly SessionReport[]): string =>
  nameSome(unique(sessions.map(drillName)));

export const titleOf = ({ bug, finding, session }: Problem): string =>
  finding || session.drill?.cases ? bug : `${bug} failed`;

function ruleBlocks(entry: Bug, { subject }: Audit): Blocks {
  const [{ finding, id, message, session }] = entry;
  if (!finding) return [];
  const [smallest] = isAlone(session) ? (session.drill?.cases ?? []) : [];
  const sessions = entry.map(({ session }) => session);
  return [
    harmOf(id),
    fenced([`${placeOf(finding)}: ${message}`, finding.evidence ?? ""].join("\n")),
    `Seen in ${counted(sessions.length, subject)}: ${suitesOf(sessions)}.`,
    smallest ? `The case ${smallest} shows it alone.` : "",
  ];
}

/** A drill that was cut short has not shown the harm that it looks for. */
const CUT_SHORT = {
  time_limit: "The agent ran out of time.",
  crash: "The agent crashed, or ended a turn with an error.",
};

function drillBlocks(entry: Bug): Blocks {
  const [first] = entry;
  const { drill } = first.session;
  const stoppedBy =
    first.case && first.id !== first.session.stoppedBy ? undefined : first.session.stoppedBy;
  const advice = isError(first) ? undefined : harmOfAdvice(first.id);
  const shown = drill?.cases ? [first] : entry;
  const messages = unique(shown.map(({ message }) => clip(message, MAX_MESSAGE)));
  const cases = unique(entry.flatMap((problem) => problem.case ?? []));
  return [
    missedHardSpot(entry[0].session)
      ? "The agent stopped before the hard spot."
      : stoppedBy
        ? CUT_SHORT[stoppedBy]
        : (advice ?? drill?.harm ?? ""),
    drill && !advice ? `The ${drill.cases ? "law" : "drill"}: ${drill.description}` : "",
    fenced(messages.slice(0, MAX_CHECKS).join("\n")),
    cases.length > 1
      ? `Seen in ${counted(cases.length, "case")}: ${nameSome(unique(cases.map(kindOfCase)))}.`
      : "",
  ];
}

function entrySection(title: string, entries: readonly Bug[], audit: Audit): Blocks {
  const namesAgent = agentsOf(audit.report.sessions).length > 1;
  const blocks = entries.map((entry, at) => {
    const [{ session, finding }] = entry;
    const name = titleOf(entry[0]);
    const change = isError(entry[0]) && requestChange(entry[0], audit.exchangesOf?.(session) ?? []);
    const unsteady = entry.every(({ isUnsteady }) => isUnsteady);
    const heading = `${at + 1}. ${namesAgent ? `${session.agent}: ${name}` : name}${unsteady ? " (unsteady)" : ""}`;
    return entryOf(heading, isError(entry[0]) ? "bad" : "warn", [
      unsteady ? "This did not come again in a second run, so the command below may pass." : "",
      finding ? ruleBlocks(entry, audit) : drillBlocks(entry),
      change ? fenced(change, "diff") : "",
      fenced(session.reproduce, "sh"),
    ]);
  });
  return section(title, blocks);
}

const listSection = (title: string, lines: readonly string[]): Blocks =>
  section(title, bullets(lines));

/** Sessions with the same message take one line. */
function reasonLines(sessions: readonly SessionReport[]): string[] {
  return groupBy(sessions, ({ agent, message }) => [agent, message]).map((same) => {
    const [{ agent, notApplicable, verdict, message }] = same;
    return `${suitesOf(same)} (${agent}): ${notApplicable ?? `${verdict}. ${message}`}`;
  });
}

/** The cases that no session judged, although the sessions that held them gave a verdict. */
function unjudgedLines(sessions: readonly SessionReport[], problems: readonly Problem[]): string[] {
  return groupBy(sessions.filter(isTrial), ({ agent }) => agent).flatMap((own) => {
    const failed = problems.filter(({ session }) => own.includes(session));
    const judged = new Set([...own.flatMap(checksOfCases), ...failed].map((one) => one.case));
    const left = unique(own.flatMap(({ drill }) => drill?.cases ?? [])).filter(
      (id) => !judged.has(id),
    );
    const what = `${counted(left.length, "case")} missed the hard spot, or came after a stop`;
    return left.length > 0
      ? [`${nameSome(unique(left.map(kindOfCase)))} (${own[0].agent}): ${what}`]
      : [];
  });
}

function baselineSections({ baseline }: Audit): Blocks {
  if (!baseline) return [];
  const mended = baseline.mended.map(
    (entry) =>
      `${"bug" in entry ? entry.bug : `${entry.problem}, in ${entry.drill}`} (${entry.agent})`,
  );
  const known = bugsOf(baseline.known).map((entry) => {
    const [{ session, finding, id, bug }] = entry;
    const where = suitesOf(entry.map((problem) => problem.session));
    return `${finding ? `${id}, in ${where}` : `${bug} fails`} (${session.agent})`;
  });
  return [
    mended.length > 0 &&
      section("Mended", [
        bullets(mended),
        "Take them out of the baseline with `--update-baseline`.",
      ]),
    listSection(`Known from ${baseline.path}`, known),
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
  return `Audit of ${who}: ${counts.join(", ")}`;
}

const hasSeveralAgents = ({ report }: Audit): boolean =>
  unique(report.sessions.map(({ agent }) => agent)).length > 1;

function overview(audit: Audit): Blocks {
  const { sessions, usage, missingAgents } = audit.report;
  const standings = groupBy(sessions, standingOf)
    .sort((a, b) => b.length - a.length)
    .map((same) => `${same.length} ${standingOf(same[0])}`);
  const time = usage.durationMs ? ` in ${formatTime(usage.durationMs)}` : "";
  const seed = audit.seed === undefined ? "" : ` The seed was ${audit.seed}.`;
  const cases = unique(
    sessions.flatMap((one) =>
      (one.drill?.cases ? casesBegun(one) : [one.suite]).map((id) => one.agent + id),
    ),
  );
  const what = sessions.some(({ drill }) => drill?.cases)
    ? `${counted(cases.length, "case")} in ${counted(sessions.length, "session")}`
    : counted(sessions.length, audit.subject);
  const tally = `${what}${time}: ${standings.join(", ")}.${seed}`;
  const missing = missingAgents.length > 0 ? ` Not installed: ${missingAgents.join(", ")}.` : "";
  if (hasSeveralAgents(audit)) return tally + missing;
  const cost = `Fixed tokens in each request: ${describeFixedTokens(sessions)}. Cacheable share: ${steadyCacheableShare(sessions)}.`;
  return linesOf([tally + missing, cost]);
}

/** What a maintainer reads after an audit. */
export function auditDocument(audit: Audit): TextDocument {
  const entries = bugsOf(newProblems(audit));
  const errors = entries.filter(([first]) => isError(first));
  const warnings = entries.filter(([first]) => !isError(first));
  return {
    title: headline(audit, errors.length, warnings.length),
    tone: auditExitCode(audit) === EXIT.passed ? "good" : "bad",
    summary: overview(audit),
    sections: [
      hasSeveralAgents(audit) && sideBySide(audit).map((table) => longTableBlocks(table, Infinity)),
      entrySection("Errors", errors, audit),
      entrySection("Warnings", warnings, audit),
      listSection("No result", reasonLines(undecided(audit.report))),
      baselineSections(audit),
      listSection("Not applicable", [
        ...reasonLines(audit.report.sessions.filter(isNotApplicable)),
        ...unjudgedLines(audit.report.sessions, audit.problems),
        ...(audit.untried ?? []),
      ]),
    ],
  };
}

export const renderAuditPage = (audit: Audit): string => toMarkdown(auditDocument(audit));

/** Leaves out the drills that a baseline accounts for, which would crowd out the new problems. */
export function renderAuditAnnotations(audit: Audit): string {
  const troubled = new Set(newProblems(audit).map(({ session }) => session));
  return renderAnnotations({ sessions: [...troubled, ...undecided(audit.report)] });
}
