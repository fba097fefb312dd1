import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { mapStrings } from "@dhelix-e2e/base/json";
import { shipped } from "@dhelix-e2e/base/locations";
import { neutralize } from "@dhelix-e2e/base/terminal-text";
import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import { buildReport, reportedSessions } from "../build/report.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { SessionReport } from "../model/schema.ts";
import { hasPassed } from "../model/sessions.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { type TurnTranscript, transcriptOf } from "./transcript.ts";

/** Packed. Past this, sessions keep their checks and lose their transcripts, those that passed first. */
const MAX_TRANSCRIPT_BYTES = 32 * 1024 * 1024;

export type PageData = Overview | ({ kind: "comparison" } & Comparison);

export interface SessionDetail {
  session: SessionReport;
  /** Null when the page had no room for it. */
  transcript: TurnTranscript[] | null;
}

const asJson = (value: unknown): string => JSON.stringify(mapStrings(value, neutralize));
const allowed = (source: string): string =>
  `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** Only the viewer's own script and style may run, and nothing may be fetched. Data reaches it as JSON alone. */
function page(data: PageData, packedSessions: readonly string[]): string {
  const [script = "", style = ""] = ["js", "css"].map((ending) =>
    readFileSync(shipped("dist", "viewer", `main.${ending}`), "utf8"),
  );
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; img-src data:; base-uri 'none'`;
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

export function renderHtml(
  state: RunState,
  maxTranscriptBytes: number = MAX_TRANSCRIPT_BYTES,
): string {
  const failuresFirst = [...reportedSessions(state).entries()].sort(
    ([, a], [, b]) => Number(hasPassed(a.session)) - Number(hasPassed(b.session)),
  );
  const packed: string[] = [];
  let room = maxTranscriptBytes;
  for (const [at, { session, summary }] of failuresFirst) {
    const detail: SessionDetail = { session, transcript: room > 0 ? transcriptOf(summary) : null };
    packed[at] = gzipSync(asJson(detail)).toString("base64");
    room -= packed[at].length;
  }
  return page(overviewOf(buildReport(state)), packed);
}

export function renderComparisonHtml(comparison: Comparison): string {
  return page({ kind: "comparison", ...comparison }, []);
}
