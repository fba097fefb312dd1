import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { mapStrings, neutralize, shipped } from "@dhelix-e2e/base";
import type { RunState, SessionSummary } from "@dhelix-e2e/core";
import type { AuditResult } from "../bugs/summary.ts";
import { buildReport } from "../build/report.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Report, SessionReport } from "../model/schema.ts";
import { hasPassed } from "../model/sessions.ts";
import { detailOf, storedSummary } from "./detail.ts";
import { type ComparisonData, comparisonData, type Overview, overviewOf } from "./overview.ts";

/** Packed. Past this, sessions keep their checks and lose their transcripts, those that passed first. */
const MAX_TRANSCRIPT_BYTES = 32 * 1024 * 1024;

/** The page that `view` serves holds no data, and asks its server. */
export type PageData = Overview | ComparisonData | { kind: "site" };

export const asJson = (value: unknown): string => JSON.stringify(mapStrings(value, neutralize));
const allowed = (source: string): string =>
  `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** Only the viewer's own script and style may run, and a file may fetch nothing. Data reaches it as JSON alone. */
function page(data: PageData, packedSessions: readonly string[]): string {
  const [script = "", style = ""] = ["js", "css"].map((ending) =>
    readFileSync(shipped("dist", "viewer", `main.${ending}`), "utf8"),
  );
  const connections = data.kind === "site" ? "'self'" : "'none'";
  const policy = `default-src 'none'; connect-src ${connections}; script-src ${allowed(script)}; style-src ${allowed(style)}; img-src data:; base-uri 'none'`;
  return [
    "<!doctype html>",
    '<html lang="en">',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<link rel="icon" href="data:,">',
    "<title>dhelix-e2e</title>",
    `<style>${style}</style>`,
    '<div id="app"></div>',
    "<noscript>This page needs its own script. Where scripts are blocked, download it, or use the Markdown report.</noscript>",
    `<script type="application/json" id="data">${asJson(data).replaceAll("<", "\\u003c")}</script>`,
    // The overview is drawn before the browser has read the sessions.
    `<script>${script}</script>`,
    ...packedSessions.map(
      (packed, at) => `<script type="application/gzip" id="session-${at}">${packed}</script>`,
    ),
    "</html>\n",
  ].join("\n");
}

function pack(
  sessions: readonly SessionReport[],
  summaryOf: (session: SessionReport, at: number) => SessionSummary | undefined,
  maxBytes: number,
): string[] {
  const failuresFirst = [...sessions.entries()].sort(
    ([, a], [, b]) => Number(hasPassed(a)) - Number(hasPassed(b)),
  );
  const packed: string[] = [];
  let room = maxBytes;
  for (const [at, session] of failuresFirst) {
    const detail = detailOf(session, room > 0 ? summaryOf(session, at) : undefined);
    packed[at] = gzipSync(asJson(detail)).toString("base64");
    room -= packed[at].length;
  }
  return packed;
}

export function renderHtml(
  state: RunState,
  maxTranscriptBytes: number = MAX_TRANSCRIPT_BYTES,
  judged?: AuditResult,
): string {
  const report = buildReport(state);
  return page(
    overviewOf(report, judged),
    pack(report.sessions, (_, at) => state.summaries[at], maxTranscriptBytes),
  );
}

export function renderComparisonHtml(comparison: Comparison, next: Report): string {
  return page(
    comparisonData(comparison, next),
    pack(next.sessions, storedSummary, MAX_TRANSCRIPT_BYTES),
  );
}

export const renderSitePage = (): string => page({ kind: "site" }, []);
