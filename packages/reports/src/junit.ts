import { defined, neutralize, sum } from "@dhelix-e2e/base";
import { isError, type Problem } from "./bugs/problems.ts";
import { type AuditResult, newProblems } from "./bugs/summary.ts";
import { comparisonLines, headlineOfRun } from "./compare/run-wording.ts";
import { describeDrift, driftOf } from "./content/drift.ts";
import { evidenceText, stopReason } from "./content/failure.ts";
import { describeCacheableShare, describeFixedTokens, findingLines } from "./content/findings.ts";
import { sessionNotes } from "./content/head.ts";
import type { Report, SessionReport } from "./model/schema.ts";
import { checksOf } from "./model/sessions.ts";
import { describeModel, describeReplies, describeSetup } from "./model/wording.ts";

const MAX_OUTPUT_LINES = 60;

type Outcome = "failure" | "error" | "skipped";
type Attributes = Record<string, string | number>;

/** A session that was stopped has not passed, and must not leave a CI job green. */
const OUTCOMES: Record<SessionReport["verdict"], Outcome | undefined> = {
  passed: undefined,
  failed: "failure",
  diverged: "failure",
  errored: "error",
  cancelled: "error",
  unfinished: "error",
  unverified: "skipped",
};

interface Case {
  name: string;
  verdict: SessionReport["verdict"];
  message: string;
  details: string;
  seconds: number;
}

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\n": "&#10;",
};

/** XML cannot hold control characters, lone surrogates or two of the non-characters, even escaped. */
function escaped(text: string, special: RegExp = /[&<>]/g): string {
  return neutralize(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(special, (mark) => ENTITIES[mark] ?? mark);
}

const onOwnLines = (children: readonly string[]): string =>
  children.length > 0 ? `\n${children.join("\n")}\n` : "";

function element(name: string, attributes: Attributes, content: string | string[] = ""): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(String(value), /[&<>"\n]/g)}"`,
  );
  const inner = typeof content === "string" ? escaped(content) : onOwnLines(content);
  return `<${name}${pairs.join("")}${inner === "" ? "/>" : `>${inner}</${name}>`}`;
}

/** One for the session's own verdict, since it can fail with every check passed, and one for each check. */
function casesOf(session: SessionReport): Case[] {
  const { verdict, message, reproduce, rerecord, usage } = session;
  const next = [
    `To reproduce: ${reproduce}`,
    ...(verdict === "diverged" && rerecord ? [`To record again: ${rerecord}`] : []),
  ];
  const details = (text: string): string => [text, ...next].filter(Boolean).join("\n\n");
  const cases = [
    {
      name: "session",
      verdict,
      message,
      details: details(stopReason(session) ?? ""),
      seconds: (usage.durationMs ?? 0) / 1000,
    },
    ...checksOf(session).map((check) => ({
      name: check.label,
      verdict: check.verdict,
      message: check.message,
      details: details(`${check.message}\n${evidenceText(check, MAX_OUTPUT_LINES)}`.trim()),
      seconds: 0,
    })),
  ];
  return session.knownFailure ? excused(cases, `Known failure: ${session.knownFailure}`) : cases;
}

/** JUnit has no expected failure, and a skipped case neither passes nor fails a job. */
function excused(cases: readonly Case[], why: string): Case[] {
  return cases.map((one) =>
    one.verdict === "failed"
      ? { ...one, verdict: "unverified" as const, message: `${why}\n${one.message}` }
      : one,
  );
}

/** An audit fails for its new errors alone. A drill that no longer applies is one, although its session did not fail. */
function casesInAudit(session: SessionReport, newErrors: readonly Problem[]): Case[] {
  const cases = casesOf(session);
  const error = newErrors.find((problem) => problem.session.id === session.id);
  if (!error) return excused(cases, "The audit found no new error in this session.");
  if (session.verdict === "failed") return cases;
  const { message } = error;
  return [...cases, { name: error.id, verdict: "failed", message, details: message, seconds: 0 }];
}

function totals(cases: readonly Case[]): Attributes {
  const count = (outcome: Outcome): number =>
    cases.filter(({ verdict }) => OUTCOMES[verdict] === outcome).length;
  const time = sum(cases.map(({ seconds }) => seconds)).toFixed(3);
  return {
    tests: cases.length,
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
    time,
  };
}

function testCase(classname: string, { name, verdict, message, details, seconds }: Case): string {
  const outcome = OUTCOMES[verdict];
  const result =
    outcome === "skipped"
      ? element(outcome, { message })
      : outcome && element(outcome, { message, type: verdict }, details);
  return element("testcase", { classname, name, time: seconds.toFixed(3) }, result ? [result] : []);
}

function driftLines(session: SessionReport): string[] {
  const { versions, changes } = driftOf([session]);
  return [
    ...versions,
    ...changes.flatMap((change) => [describeDrift(change), change.finding.diff]),
  ];
}

function testSuite(session: SessionReport, cases: readonly Case[], timestamp: string): string {
  const { id, suite, agent, agentVersion, repeat, reward, leftOut, stepChats } = session;
  // Free of the session's number, so that a CI system can follow a test from run to run.
  const name = `${suite} (${describeSetup(session)}${repeat > 0 ? `, repeat ${repeat + 1}` : ""})`;
  const facts = {
    session: id,
    agent,
    agentVersion,
    model: describeModel(session),
    replies: describeReplies(session),
    ...defined({ reward, leftOut, stepChats }),
    fixedTokens: describeFixedTokens([session]),
    cacheableShare: describeCacheableShare([session]),
  };
  const properties = Object.entries(facts).map(([key, value]) =>
    element("property", { name: key, value: `${value}` }),
  );
  const said = [...sessionNotes(session), ...findingLines(session), ...driftLines(session)];
  return element("testsuite", { name, ...totals(cases), timestamp, hostname: session.host ?? "" }, [
    element("properties", {}, properties),
    ...cases.map((one) => testCase(name, one)),
    element("system-out", {}, said.join("\n")),
  ]);
}

/** Sessions fail on both sides of a comparison, so only its answer may turn a CI job red. */
function comparisonCase(report: Report): Case {
  const isBlind = report.verdict === "unverified" && report.comparison?.answer === "not comparable";
  return {
    name: "comparison",
    verdict: isBlind ? "errored" : report.verdict,
    message: headlineOfRun(report),
    details: comparisonLines(report).join("\n"),
    seconds: (report.usage.durationMs ?? 0) / 1000,
  };
}

/** With `audit`, it fails where that does. */
export function renderJunit(report: Report, audit?: AuditResult): string {
  const { runId, createdAt, sessions, comparison } = report;
  const timestamp = createdAt.slice(0, 19);
  const newErrors = audit && newProblems(audit).filter(isError);
  const casesIn = (session: SessionReport): Case[] =>
    newErrors ? casesInAudit(session, newErrors) : casesOf(session);
  const cases = comparison ? [comparisonCase(report)] : sessions.flatMap(casesIn);
  const name = "versions";
  const suites = comparison
    ? [
        element(
          "testsuite",
          { name, ...totals(cases), timestamp },
          cases.map((one) => testCase(name, one)),
        ),
      ]
    : sessions.map((session) => testSuite(session, casesIn(session), timestamp));
  const { skipped: _notInTheSchema, ...counts } = totals(cases);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", { name: `dhelix-e2e ${runId}`, ...counts }, suites)}\n`;
}
