import { expect, test } from "vitest";
import { renderAnnotations } from "../src/annotations.ts";
import { compareReports } from "../src/compare/comparison.ts";
import { driftOf } from "../src/content/drift.ts";
import { GROUPINGS, trendOf, trendPoints } from "../src/content/trends.ts";
import { renderJunit } from "../src/junit.ts";
import { renderComparisonMarkdown, renderMarkdown } from "../src/text/documents.ts";
import { check, repeats, sampleReport } from "./sample-run.ts";

const drift = (field, diff) => ({
  type: "drift",
  turn: 0,
  exchange: 0,
  field,
  summary: "the text changed",
  diff,
});
const replay = (...events) => ({ plan: { mode: "replay", agentVersion: "2.0" }, events });
const hint = (file, names) =>
  `+ [Hint] This file (${file}) exports: ${names}. If your edit changes these, update its importers.`;
const EFFORT = drift("settings", '- "effort": "high"\n+ "effort": "low"');
const WORDING = drift("system prompt", "- Be brief.\n+ Be short.");

test("one change is one entry across files, tools and sessions, and the weightiest comes first", () => {
  const { sessions } = sampleReport([
    replay(
      WORDING,
      drift("system prompt", "- Wait 30 seconds.\n+ Wait 60 seconds."),
      drift("tool read", '+ "strict": true'),
      drift("tool write", '+ "strict": true'),
      drift("output of read", "- 1: alpha\n- 2: beta\n+ 1| alpha\n+ 2| beta"),
      drift("output of edit", hint("a.js", "sum")),
    ),
    replay(
      WORDING,
      drift("output of read", "- 17: gamma\n+ 17| gamma"),
      drift("output of read", "- port = http\n+ port = https"),
      drift("output of edit", hint("b.js", "total, mean")),
      drift("tool grep", "- grep"),
      EFFORT,
    ),
  ]);
  const { changes, versions } = driftOf(sessions);
  expect(
    changes.map(({ where, passages, sessions }) => [where, passages, sessions.length]),
  ).toEqual([
    ["settings", 1, 1],
    ["tool grep", 1, 1],
    ["output of read", 2, 2],
    ["output of edit", 2, 2],
    ["output of read", 1, 1],
    ["system prompt", 1, 2],
    ["system prompt", 1, 1],
    ["tool read and 1 more tool", 2, 1],
  ]);
  expect(versions).toEqual(["Recorded with reference 1.0, and replayed with 2.0."]);
});

test("JUnit shows drift, and a comparison shows what is new", () => {
  const next = sampleReport([replay(WORDING, EFFORT)], "b");
  expect(renderJunit(next)).toMatch(
    /<system-out>Recorded with.*Drift in settings.*Drift in system prompt/s,
  );
  const text = renderComparisonMarkdown(compareReports(sampleReport([replay(WORDING)], "a"), next));
  expect(text).toContain('+ "effort": "low"');
  expect(text).not.toContain("Be short");
});

test("an agent's text cannot begin an annotation of its own", () => {
  const turns = [[check("failed", { message: "100%\n::add-mask::x" })]];
  const lines = renderAnnotations(sampleReport([{ ...replay(EFFORT), verdict: "failed", turns }]))
    .trimEnd()
    .split("\n");
  expect(lines).toEqual([
    expect.stringMatching(
      /^::error file=recordings\/0.json,title=greeting failed \(reference%2C replay of small\)::.*100%25%0A::add-mask::x$/,
    ),
    expect.stringMatching(/^::warning file=recordings\/0.json,title=Drift in settings::/),
  ]);
});

test("each model has its own total, and one without a price says how to set it", () => {
  const text = renderMarkdown(
    sampleReport([
      ...repeats(2, 2, { model: "priced", price: { input: 100, output: 0 } }),
      ...repeats(2, 2),
    ]),
  );
  expect(text).toContain("cost $0.20 + unknown");
  expect(text).toMatch(/\| priced +\| 2 +\| 2,200 +\| \$0.20/);
  expect(text).toContain("--price small=INPUT/OUTPUT");
});

test("a trend pools the runs of a version, but never a replay with a live session", () => {
  const runs = [
    [...repeats(1, 2), { verdict: "errored" }],
    [...repeats(2, 2), ...repeats(5, 5, { mode: "replay" })],
    repeats(0, 2, { agentVersion: "1.1" }),
  ];
  const trend = trendOf(
    runs.flatMap((samples, at) => trendPoints(sampleReport(samples, `${at}`))),
    GROUPINGS.version,
  );
  expect(
    trend.values.map(({ column, series, passed, trials }) => [
      trend.columns[column],
      trend.series[series],
      passed,
      trials,
    ]),
  ).toEqual([
    ["1.0", "reference, small, live", 3, 4],
    ["1.0", "reference, replay of small", 5, 5],
    ["1.1", "reference, small, live", 0, 2],
  ]);
});
