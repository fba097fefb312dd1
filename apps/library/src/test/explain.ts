/** Words a failure for a test runner's output, which has no report beside it. */
import {
  evidenceText,
  issuesOf,
  type PlacedCheck,
  type SessionReport,
  stopReason,
} from "@dhelix-e2e/reports";
import type { ToolCall, Turn } from "./session-types.ts";

const MAX_OUTPUT_LINES = 30;
const MAX_CALLS = 10;
const MAX_LENGTH = 300;

export const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");

const brief = (text: string): string =>
  text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text.trimEnd();

export function describeCheck(check: PlacedCheck): string {
  const head = `${check.label} ${check.verdict === "failed" ? "failed" : "is unverified"}: ${check.message}`;
  return `${head}\n${indented(evidenceText(check, MAX_OUTPUT_LINES))}`.trimEnd();
}

function describeCall({ name, arguments: args, result }: ToolCall): string {
  const call = `called ${name} ${brief(args)}`;
  return result?.failed ? `${call}, which failed:\n${indented(brief(result.text))}` : call;
}

/** What the agent did in a turn. */
export function describeTurn({ index, prompt, reply, toolCalls, changes }: Turn): string {
  const lines = [
    ...(toolCalls.length > MAX_CALLS ? [`made ${toolCalls.length - MAX_CALLS} earlier calls`] : []),
    ...toolCalls.slice(-MAX_CALLS).map(describeCall),
    changes.length > 0
      ? brief(changes.map(({ change, path }) => `${change} ${path}`).join(", "))
      : "changed no file",
    reply === "" ? "gave no reply" : `replied: ${brief(reply)}`,
  ];
  return `In turn ${index} (${JSON.stringify(brief(prompt))}) the agent\n${indented(lines.join("\n"))}`;
}

/** Why a session did not pass: what stopped it, and each check that did not hold. */
export function describeFailure(session: SessionReport): string {
  const { suite, agent, verdict, rerecord } = session;
  const lines = [
    stopReason(session) ?? [],
    issuesOf(session).map(describeCheck),
    verdict === "diverged" && rerecord ? `To record it again: ${rerecord}` : [],
  ];
  return `${suite} with ${agent}: ${verdict}\n${indented(lines.flat().join("\n"))}`;
}

export const viewHint = (runId: string): string => `See it all with: dhelix-e2e view ${runId}`;
