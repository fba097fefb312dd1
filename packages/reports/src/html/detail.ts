import { existsSync } from "node:fs";
import { join } from "node:path";
import { type SessionSummary, summarize } from "@dhelix-e2e/core";
import { EVENTS_FILE, readEventFile } from "@dhelix-e2e/core/session";
import { type DriftSummary, driftOf } from "../model/drift.ts";
import type { SessionReport } from "../model/schema.ts";
import { readSentRequests, type SentRequests } from "./exchanges.ts";
import { type TurnTranscript, transcriptOf } from "./transcript.ts";

/** All that a session's page shows. */
export interface SessionDetail {
  session: SessionReport;
  drift: DriftSummary;
  /** Null when the page had no room for it, or no evidence to make it from. */
  transcript: TurnTranscript[] | null;
  sent: SentRequests | null;
}

/** Without a summary, it holds only what the report says. */
export function detailOf(
  session: SessionReport,
  summary: SessionSummary | undefined,
): SessionDetail {
  return {
    session,
    drift: driftOf([session]),
    transcript: summary ? transcriptOf(summary) : null,
    sent: summary ? readSentRequests(session.dir) : null,
  };
}

/** For a session that is known from a report.json, if its evidence is on this machine. */
export function storedSummary({ dir }: SessionReport): SessionSummary | undefined {
  const log = dir && join(dir, EVENTS_FILE);
  return log && existsSync(log) ? summarize(readEventFile(log).events) : undefined;
}
