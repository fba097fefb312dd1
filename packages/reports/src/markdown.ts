import type { Report, SessionReport } from "./report.ts";
import { neutralize } from "./terminal-text.ts";

const inline = (text: string): string =>
  neutralize(text)
    .replace(/\s+/g, " ")
    .replace(/[\\`*[\]<>|&]/g, "\\$&");

function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}\n${neutralize(text)}\n${fence}`;
}

function repliesOf({ replies }: SessionReport): string {
  if (replies?.kind === "cassette")
    return `cassette of ${replies.origin.replies === "live" ? replies.origin.model : "a script"}`;
  return replies?.kind === "live" ? `live ${replies.model}` : (replies?.kind ?? "");
}

function details(session: SessionReport): string[] {
  const checks = [...session.turns.flatMap((turn) => turn.checks), ...session.checks];
  const notes = [
    ...session.warnings,
    ...checks.filter((check) => check.verdict !== "passed").map((check) => `${check.type}: ${check.message}`),
  ];
  const drift = session.drift.map(({ field, diff }) => `Drift in ${inline(field)}:\n\n${fenced(diff)}`);
  const failure = session.verdict === "passed" ? [] : [fenced(session.message), fenced(session.reproduce)];
  const body = [...failure, ...notes.map((note) => `- ${inline(note)}`), ...drift];
  return body.length > 0 ? [`## ${inline(session.id)}: ${session.verdict}`, ...body] : [];
}

export function renderMarkdown(report: Report): string {
  const rows = report.sessions.map(
    (session) => `| ${[session.suite, session.agent, repliesOf(session), session.verdict].map(inline).join(" | ")} |`,
  );
  const table = ["| Suite | Agent | Replies | Verdict |", "|---|---|---|---|", ...rows].join("\n");
  return `${[`# Run ${report.runId}: ${report.verdict}`, table, ...report.sessions.flatMap(details)].join("\n\n")}\n`;
}
