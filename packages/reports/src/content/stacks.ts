import { asNumber, asString, groupBy, sum, unique } from "@dhelix-e2e/base";
import type { CheckReport, SessionReport } from "../model/schema.ts";
import { checksOf, hasPassed } from "../model/sessions.ts";
import { finePercent, formatScore } from "../model/wording.ts";
import type { Fact } from "./head.ts";
import { type Cell, setupColumn, type Table, tableOf, toneOf, verdictCell } from "./table.ts";

const PROJECT_STACKS = [
  "spring-jsp",
  "springboot-react",
  "springboot-vue",
  "springboot-flutter",
  "flutter-webview",
];

export const stacksOf = (sessions: readonly SessionReport[]): SessionReport[] =>
  sessions.filter(({ kind }) => kind === "stack");

export function describeStacksTested(sessions: readonly SessionReport[]): string {
  const tested = unique(
    stacksOf(sessions).flatMap(({ suite, turns }) => (turns.length > 0 ? [suite] : [])),
  );
  const others = tested.filter((suite) => !PROJECT_STACKS.includes(suite));
  const full = `${tested.length - others.length} of ${PROJECT_STACKS.length} full stacks`;
  if (others.length === 0) return tested.length === 0 ? "none" : full;
  return others.length === tested.length ? others.join(", ") : `${full}, and ${others.join(", ")}`;
}

const componentOf = ({ data }: CheckReport): string => asString(data?.component);

/** A component may be graded after several turns; its last grading stands, and is counted once. */
function lastGrading(session: SessionReport, type: string): CheckReport[] {
  const ofType = checksOf(session).filter((check) => check.type === type);
  return groupBy(ofType, componentOf).flatMap((same) =>
    same.filter(({ turn }) => turn === same.at(-1)?.turn),
  );
}

const total = (checks: readonly CheckReport[], field: string): number =>
  sum(checks.map(({ data }) => asNumber(data?.[field])));

/** `figure` sums up the checks that ran. Those that could not are named, so that a part never reads as the whole. */
function gradingCell(
  checks: readonly CheckReport[],
  figure: (ran: CheckReport[]) => string | undefined,
): Cell {
  if (checks.length === 0) return { text: "not run", tone: "quiet" };
  const ran = checks.filter(({ verdict }) => verdict !== "unverified");
  if (ran.length === 0) return verdictCell("unverified");
  const verdict = ran.every(hasPassed) ? "passed" : "failed";
  const parts = [figure(ran) ?? verdict, ...(verdict === "failed" ? [verdict] : [])];
  const isPartial = ran.length < checks.length;
  const text = unique([...parts, ...(isPartial ? ["partly unverified"] : [])]).join(", ");
  return { text, tone: toneOf(isPartial && verdict === "passed" ? "unverified" : verdict) };
}

function testCount(checks: readonly CheckReport[]): string {
  return `${total(checks, "passed")}/${sum(["passed", "failed", "skipped"].map((field) => total(checks, field)))}`;
}

function coverage(checks: readonly CheckReport[]): string | undefined {
  return total(checks, "total") > 0
    ? finePercent(total(checks, "covered"), total(checks, "total"))
    : undefined;
}

export function stackTable(sessions: readonly SessionReport[]): Table {
  const stacks = stacksOf(sessions);
  const files = unique(stacks.flatMap(({ instructionFile }) => instructionFile ?? []));
  const references = `${files.length === 1 ? files[0] : "Instruction file"} references`;
  const setup = setupColumn(sessions);
  const rows = stacks.map((session) => {
    const { id, suite, repeat, verdict, turns, judgement } = session;
    return {
      Stack: { text: repeat > 0 ? `${suite} (${repeat + 1})` : suite, session: id },
      ...setup(session),
      Verdict: verdictCell(verdict),
      Build: gradingCell(lastGrading(session, "build"), () => undefined),
      Tests: gradingCell(lastGrading(session, "tests"), testCount),
      Coverage: gradingCell(lastGrading(session, "coverage"), coverage),
      [references]: { figure: String(sum(turns.map((turn) => turn.instructionReads))) },
      Score: formatScore(judgement?.score ?? null),
    };
  });
  return tableOf("Stacks", rows);
}

export const describeTurns = ({ turns, totalTurns }: SessionReport): string =>
  `${turns.filter(({ status }) => status === "completed").length} of ${totalTurns}`;

/** A label may come several times, once for each component. */
export function stackFacts(session: SessionReport): Fact[] {
  const { turns, instructionFile } = session;
  const readers = turns.flatMap(({ instructionReads }, turn) =>
    instructionReads > 0 ? [turn] : [],
  );
  const summary = (label: string, type: string): Fact[] => {
    const checks = lastGrading(session, type);
    return checks.length > 0
      ? checks.map(({ verdict, message }) => [label, `${verdict}. ${message}`])
      : [[label, "not run"]];
  };
  return [
    ["Turns completed", describeTurns(session)],
    ["Total iterations", String(sum(turns.map(({ exchanges }) => exchanges)))],
    [`Turns that read ${instructionFile ?? "the instruction file"}`, readers.join(", ") || "none"],
    ...summary("Build", "build"),
    ...summary("Tests", "tests"),
    ...summary("Coverage", "coverage"),
  ];
}
