import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import type { Comparison } from "../compare/comparison.ts";
import {
  comparisonLines,
  comparisonTables,
  comparisonWarnings,
  headlineOfRun,
} from "../compare/run-wording.ts";
import { comparisonsIn } from "../compare/versions.ts";
import {
  answerTable,
  describeAnswer,
  detailTables,
  headlineOf,
  sideFacts,
} from "../compare/wording.ts";
import { acceptCommand, type DriftSummary, describeDrift, driftOf } from "../content/drift.ts";
import { distinctFailures, evidenceText, issuesOf, stopReason } from "../content/failure.ts";
import { findingGroups, placeOf } from "../content/findings.ts";
import {
  describeJudgement,
  type Fact,
  nameSessions,
  ratingFacts,
  runFacts,
  runNotes,
  usageFacts,
} from "../content/head.ts";
import { stackFacts, stacksOf } from "../content/stacks.ts";
import { toneOf } from "../content/table.ts";
import { tablesOf } from "../content/tables.ts";
import type { FindingReport, Report, SessionReport } from "../model/schema.ts";
import {
  caveatsOf,
  clip,
  counted,
  DRIFT_CAVEAT,
  describeEvidence,
  describeOutcome,
  describeSetup,
  describeVerdict,
} from "../model/wording.ts";
import {
  type Blocks,
  bullets,
  entry,
  factList,
  fenced,
  firstOf,
  linesOf,
  section,
  type TextDocument,
  tableBlocks,
} from "./blocks.ts";
import { toMarkdown } from "./markdown.ts";

const MAX_FINDINGS = 20;
const MAX_SECTIONS = 10;
const MAX_ISSUES = 6;
const MAX_OUTPUT_LINES = 12;
const MAX_MESSAGE = 2000;

/** The request of a finding beside the one before, where the evidence is at hand. */
type DiffOf = (sessionId: string, finding: FindingReport) => string | undefined;

function findings({ sessions }: Report, diffOf?: DiffOf): Blocks {
  const [shown, rest] = firstOf(findingGroups(sessions), MAX_FINDINGS, "finding");
  const blocks = shown.map(({ agent, finding, harm, sessions: ids }) => {
    const diff = diffOf?.(ids[0] ?? "", finding);
    return entry(`${finding.severity}: ${finding.rule} (${agent})`, toneOf(finding.severity), [
      `${finding.message} ${harm}`,
      finding.evidence && fenced(finding.evidence),
      diff && fenced(diff, "diff"),
      `In ${nameSessions(ids)}; first at ${placeOf(finding)}.`,
    ]);
  });
  return section("Findings", [blocks, rest]);
}

function failure([session, ...alike]: Group<SessionReport>): Blocks {
  const [issues, rest] = firstOf(issuesOf(session), MAX_ISSUES, "check");
  const reason = stopReason(session);
  const output = issues.map((check) => evidenceText(check, MAX_OUTPUT_LINES)).find(Boolean);
  const rerecord = session.verdict === "diverged" && session.rerecord;
  const title = `${session.suite} ${describeVerdict(session)}: ${describeSetup(session)}`;
  return entry(title, toneOf(session.verdict), [
    reason && fenced(clip(reason, MAX_MESSAGE)),
    bullets(issues.map(({ label, verdict, message }) => `${label} ${verdict}: ${message}`)),
    rest,
    output && fenced(output),
    alike.length > 0 && `The same happened in ${nameSessions(alike.map(({ id }) => id))}.`,
    `Evidence: ${describeEvidence(session)}. To reproduce:`,
    fenced(session.reproduce, "sh"),
    rerecord && ["If the change is intended, record again:", fenced(rerecord, "sh")],
  ]);
}

function failures({ sessions }: Report): Blocks {
  const distinct = distinctFailures(sessions);
  const [shown, rest] = firstOf(distinct, MAX_SECTIONS, "failure");
  const isAnyFailure = distinct.some(([{ verdict }]) => verdict !== "unverified");
  return section(isAnyFailure ? "Failures" : "Unverified", [shown.map(failure), rest]);
}

/** Nothing for a replay without drift. */
function driftBlocks({ changes, versions }: DriftSummary, advice?: Blocks): Blocks {
  if (changes.length === 0) return [];
  const [shown, rest] = firstOf(changes, MAX_SECTIONS, "change");
  const kinds = groupBy(changes, ({ kind }) => kind).map(
    (same) => `${same.length} in ${same[0].kind}`,
  );
  const count = `${counted(changes.length, "change")}, the weightiest first: ${kinds.join(", ")}.`;
  const blocks = shown.map((change) => [
    describeDrift(change),
    change.finding.diff && fenced(change.finding.diff, "diff"),
  ]);
  return section("Drift", [linesOf([versions, count, DRIFT_CAVEAT]), blocks, rest, advice]);
}

function drift({ runId, sessions }: Report): Blocks {
  const drifted = sessions.filter((session) => session.drift.length > 0);
  const commands = unique(drifted.flatMap(({ rerecord }) => rerecord ?? []));
  const summary = driftOf(sessions);
  const accept = acceptCommand(runId, summary);
  const rerecord = commands.slice(0, MAX_SECTIONS).join("\n");
  return driftBlocks(summary, [
    accept && ["If the changes are intended, accept them, which is free:", fenced(accept, "sh")],
    rerecord && ["To record again:", fenced(rerecord, "sh")],
  ]);
}

function stackDetails(session: SessionReport): Blocks {
  const checks = issuesOf(session).map(({ label, verdict }) => `${label} ${verdict}`);
  const issues = [stopReason(session) ?? [], checks].flat();
  const found = issues.length > 0 ? counted(issues.length, "issue") : "none";
  return [
    factList([...stackFacts(session), ["Issues found", found]]),
    bullets(issues.slice(0, MAX_SECTIONS), "  "),
  ];
}

function details({ sessions }: Report): Blocks {
  const judged = sessions.filter(({ judgement }) => judgement !== null);
  const detailed = unique([...stacksOf(sessions), ...judged]);
  const [shown, rest] = firstOf(detailed, MAX_SECTIONS, "session");
  const blocks = shown.map((session) =>
    entry(
      `${session.suite}: ${session.verdict}${sessions.length > 1 ? ` (${session.id})` : ""}`,
      "quiet",
      linesOf([
        session.kind === "stack" && stackDetails(session),
        factList([["Qualitative assessment", describeJudgement(session)]]),
        factList(ratingFacts(session), "  "),
      ]),
    ),
  );
  return section("Details", [blocks, rest]);
}

export function reportDocument(report: Report, diffOf?: DiffOf): TextDocument {
  const versions = comparisonsIn(report);
  const allNotes = [...comparisonWarnings(versions), ...runNotes(report)];
  const [notes, moreNotes] = firstOf(allNotes, MAX_SECTIONS, "note");
  const spent = usageFacts(report).map(([label, value]) => `${label.toLowerCase()} ${value}`);
  return {
    title: `dhelix-e2e: ${headlineOfRun(report)}`,
    tone: toneOf(report.verdict),
    summary: [
      linesOf(comparisonLines(report)),
      linesOf([describeOutcome(report.sessions), caveatsOf(report.sessions)]),
      factList([...runFacts(report), ["Used", spent.join(", ")]]),
    ],
    sections: [
      comparisonTables(versions).map(tableBlocks),
      failures(report),
      findings(report, diffOf),
      section("Warnings", [bullets(notes), moreNotes]),
      drift(report),
      tablesOf(report).map(tableBlocks),
      details(report),
    ],
  };
}

export function comparisonDocument(comparison: Comparison): TextDocument {
  const { base, next, warnings, suites, gates, answer } = comparison;
  const side = (name: string, facts: readonly Fact[]): Blocks => [
    bullets([name]),
    factList(facts, "  "),
  ];
  return {
    title: `dhelix-e2e compare: ${headlineOf(comparison)}`,
    tone: gates.every(({ met }) => met) ? toneOf(answer) : "bad",
    summary: [
      linesOf([describeAnswer(comparison), caveatsOf(suites.map((suite) => suite.next))]),
      linesOf([side("Base", sideFacts(base)), side("New", sideFacts(next))]),
    ],
    sections: [
      section("Warnings", bullets(warnings)),
      [answerTable(comparison), ...detailTables(comparison)].map(tableBlocks),
      driftBlocks(comparison.drift),
    ],
  };
}

export const renderMarkdown = (report: Report): string => toMarkdown(reportDocument(report));

export const renderComparisonMarkdown = (comparison: Comparison): string =>
  toMarkdown(comparisonDocument(comparison));
