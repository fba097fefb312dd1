import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import type { ComparedRun, Comparison } from "../compare/comparison.ts";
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
  nameSessions,
  ratingFacts,
  runFacts,
  runNotes,
  usageFacts,
} from "../content/head.ts";
import { stackFacts, stacksOf } from "../content/stacks.ts";
import { tablesOf } from "../content/tables.ts";
import type { Report, SessionReport } from "../model/schema.ts";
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
import { bullets, documentOf, factList, fenced, firstOf, inline, tableBlocks } from "./text.ts";

const MAX_GROUPS = 20;

function findingBlocks({ sessions }: Report): string[] {
  const [shown, rest] = firstOf(findingGroups(sessions), MAX_GROUPS, "finding");
  const blocks = shown.flatMap(({ agent, finding, harm, sessions: ids }) => [
    `### ${inline(`${finding.severity}: ${finding.rule} (${agent})`)}`,
    inline(`${finding.message} ${harm}`),
    finding.evidence ? fenced(finding.evidence) : "",
    inline(`In ${nameSessions(ids)}; first at ${placeOf(finding)}.`),
  ]);
  return [...blocks, rest];
}

const MAX_SECTIONS = 10;
const MAX_ISSUES = 6;
const MAX_OUTPUT_LINES = 12;
const MAX_MESSAGE = 2000;

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.some(Boolean) ? [`## ${title}`, ...blocks] : [];
}

function failure([session, ...alike]: Group<SessionReport>): string[] {
  const [issues, rest] = firstOf(issuesOf(session), MAX_ISSUES, "check");
  const reason = stopReason(session);
  const output = issues.map((check) => evidenceText(check, MAX_OUTPUT_LINES)).find(Boolean);
  const rerecord = session.verdict === "diverged" && session.rerecord;
  return [
    `### ${inline(`${session.suite} ${describeVerdict(session)}: ${describeSetup(session)}`)}`,
    reason ? fenced(clip(reason, MAX_MESSAGE)) : "",
    bullets(issues.map(({ label, verdict, message }) => `${label} ${verdict}: ${message}`)),
    rest,
    output ? fenced(output) : "",
    alike.length > 0
      ? inline(`The same happened in ${nameSessions(alike.map(({ id }) => id))}.`)
      : "",
    `${inline(`Evidence: ${describeEvidence(session)}.`)} To reproduce:`,
    fenced(session.reproduce, "sh"),
    ...(rerecord ? ["If the change is intended, record again:", fenced(rerecord, "sh")] : []),
  ];
}

function failures({ sessions }: Report): string[] {
  const distinct = distinctFailures(sessions);
  const [shown, rest] = firstOf(distinct, MAX_SECTIONS, "failure");
  const isAnyFailure = distinct.some(([{ verdict }]) => verdict !== "unverified");
  return section(isAnyFailure ? "Failures" : "Unverified", [...shown.flatMap(failure), rest]);
}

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

function drift({ runId, sessions }: Report): string[] {
  const drifted = sessions.filter((session) => session.drift.length > 0);
  if (drifted.length === 0) return [];
  const commands = unique(drifted.flatMap(({ rerecord }) => rerecord ?? []));
  return [
    ...driftBlocks(driftOf(sessions)),
    ...(drifted.some(({ verdict }) => verdict === "passed")
      ? [
          "If the changes are intended, accept them, which is free:",
          fenced(acceptCommand(runId), "sh"),
        ]
      : []),
    ...(commands.length > 0
      ? ["To record again:", fenced(commands.slice(0, MAX_SECTIONS).join("\n"), "sh")]
      : []),
  ];
}

function assessment(session: SessionReport): string[] {
  return [
    factList([["Qualitative assessment", describeJudgement(session)]]),
    factList(ratingFacts(session), "  "),
  ];
}

function stackDetails(session: SessionReport): string[] {
  const issues = [
    stopReason(session) ?? [],
    issuesOf(session).map(({ label, verdict }) => `${label} ${verdict}`),
  ].flat();
  const found = factList([
    ["Issues found", issues.length > 0 ? counted(issues.length, "issue") : "none"],
  ]);
  return [
    factList(stackFacts(session)),
    found,
    bullets(issues.slice(0, MAX_SECTIONS), "  "),
    ...assessment(session),
  ];
}

function details({ sessions }: Report): string[] {
  const judged = sessions.filter(({ judgement }) => judgement !== null);
  const [shown, rest] = firstOf(
    unique([...stacksOf(sessions), ...judged]),
    MAX_SECTIONS,
    "session",
  );
  const blocks = shown.flatMap((session) => [
    `### ${inline(`${session.suite}: ${session.verdict}${sessions.length > 1 ? ` (${session.id})` : ""}`)}`,
    (session.kind === "stack" ? stackDetails(session) : assessment(session))
      .filter(Boolean)
      .join("\n"),
  ]);
  return section("Details", [...blocks, rest]);
}

export function renderMarkdown(report: Report): string {
  const [notes, moreNotes] = firstOf(runNotes(report), MAX_SECTIONS, "note");
  const spent = usageFacts(report).map(([label, value]) => `${label.toLowerCase()} ${value}`);
  return documentOf([
    `# dhelix-e2e: ${report.verdict}`,
    [describeOutcome(report.sessions), ...caveatsOf(report.sessions)].join("\n"),
    factList([...runFacts(report), ["Used", spent.join(", ")]]),
    ...failures(report),
    ...section("Findings", findingBlocks(report)),
    ...section("Warnings", [bullets(notes), moreNotes]),
    ...drift(report),
    ...tablesOf(report).flatMap(tableBlocks),
    ...details(report),
  ]);
}

function side(name: string, run: ComparedRun): string {
  return `- ${name}\n${factList(sideFacts(run), "  ")}`;
}

export function renderComparisonMarkdown(comparison: Comparison): string {
  const { base, next, warnings, suites } = comparison;
  return documentOf([
    `# dhelix-e2e compare: ${headlineOf(comparison)}`,
    [inline(describeAnswer(comparison)), ...caveatsOf(suites.map((suite) => suite.next))].join(
      "\n",
    ),
    [side("Base", base), side("New", next)].join("\n"),
    ...(warnings.length > 0 ? ["## Warnings", bullets(warnings)] : []),
    ...[answerTable(comparison), ...detailTables(comparison)].flatMap(tableBlocks),
    ...driftBlocks(comparison.drift),
  ]);
}
