import { unique } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import {
  agentsOf,
  auditHeadline,
  auditTally,
  type Blocks,
  type BugEntry,
  bugEntry,
  bugsOf,
  bullets,
  describeFixedTokens,
  entry as entryOf,
  fenced,
  isError,
  kindOfCase,
  linesOf,
  longTableBlocks,
  nameDrills,
  newProblems,
  notApplicableLines,
  printRequestDiff,
  reasonLines,
  renderAnnotations,
  section,
  sideBySide,
  steadyCacheableShare,
  type TextDocument,
  toMarkdown,
  UNSTEADY_NOTE,
  undecided,
} from "@dhelix-e2e/reports";
import { type Audit, auditExitCode } from "./problems.ts";

/** What the request in which an error showed lost and gained. */
function requestDiffOf(entry: BugEntry, { requestsOf }: Audit): string {
  const sent = isError(entry) && requestsOf?.(entry.sessions[0] ?? "");
  return sent ? printRequestDiff(sent, entry.place) : "";
}

function entrySection(title: string, entries: readonly BugEntry[], audit: Audit): Blocks {
  const namesAgent = agentsOf(audit.report.sessions).length > 1;
  const blocks = entries.map((entry, at) => {
    const { isUnsteady, smallestCase } = entry;
    const name = namesAgent ? `${entry.agent}: ${entry.title}` : entry.title;
    const diff = requestDiffOf(entry, audit);
    // The title of a law's bug names its case already.
    const isNews = smallestCase && !entry.title.startsWith(`${kindOfCase(smallestCase)}:`);
    const heading = `${at + 1}. ${name}${isUnsteady ? " (unsteady)" : ""}`;
    return entryOf(heading, isError(entry) ? "bad" : "warn", [
      isUnsteady && UNSTEADY_NOTE,
      entry.harm,
      entry.expectation,
      fenced(entry.evidence),
      entry.reach,
      isNews && `The case ${smallestCase} shows it alone.`,
      diff && fenced(diff, "diff"),
      fenced(entry.reproduce, "sh"),
    ]);
  });
  return section(title, blocks);
}

const listSection = (title: string, lines: readonly string[]): Blocks =>
  section(title, bullets(lines));

function baselineSections({ baseline }: Audit): Blocks {
  if (!baseline) return [];
  const mended = baseline.mended.map(
    (entry) =>
      `${"bug" in entry ? entry.bug : `${entry.problem}, in ${entry.drill}`} (${entry.agent})`,
  );
  const known = bugsOf(baseline.known).map((entry) => {
    const [{ session, finding, id, bug }] = entry;
    const where = nameDrills(entry.map((problem) => problem.session));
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

function knownFailureLines({ report, problems }: Audit): string[] {
  return report.sessions
    .filter(({ knownFailure }) => knownFailure)
    .map((session) => {
      const shown = problems.filter((one) => one.session === session).map(({ id }) => id);
      return `${session.suite} (${session.agent}), in ${shown.join(", ")}: ${session.knownFailure}`;
    });
}

const hasSeveralAgents = ({ report }: Audit): boolean =>
  unique(report.sessions.map(({ agent }) => agent)).length > 1;

function overview(audit: Audit): Blocks {
  const { sessions, missingAgents } = audit.report;
  const seed = audit.seed === undefined ? "" : ` The seed was ${audit.seed}.`;
  const tally = auditTally(audit) + seed;
  const missing = missingAgents.length > 0 ? ` Not installed: ${missingAgents.join(", ")}.` : "";
  if (hasSeveralAgents(audit)) return tally + missing;
  const cost = `Fixed tokens in each request: ${describeFixedTokens(sessions)}. Cacheable share: ${steadyCacheableShare(sessions)}.`;
  return linesOf([tally + missing, cost]);
}

/** What a maintainer reads after an audit. */
export function auditDocument(audit: Audit): TextDocument {
  const entries = bugsOf(newProblems(audit)).map((bug) => bugEntry(bug, audit.subject));
  const errors = entries.filter(isError);
  const warnings = entries.filter((entry) => !isError(entry));
  return {
    title: auditHeadline(audit, entries),
    tone: auditExitCode(audit) === EXIT.passed ? "good" : "bad",
    summary: overview(audit),
    sections: [
      hasSeveralAgents(audit) && sideBySide(audit).map((table) => longTableBlocks(table, Infinity)),
      entrySection("Errors", errors, audit),
      entrySection("Warnings", warnings, audit),
      listSection("No result", reasonLines(undecided(audit.report))),
      baselineSections(audit),
      listSection("Known failures", knownFailureLines(audit)),
      listSection("Not applicable", [...notApplicableLines(audit), ...(audit.untried ?? [])]),
    ],
  };
}

export const renderAuditPage = (audit: Audit): string => toMarkdown(auditDocument(audit));

/** Leaves out the drills that a baseline accounts for, which would crowd out the new problems. */
export function renderAuditAnnotations(audit: Audit): string {
  const troubled = new Set(newProblems(audit).map(({ session }) => session));
  return renderAnnotations({ sessions: [...troubled, ...undecided(audit.report)] });
}
