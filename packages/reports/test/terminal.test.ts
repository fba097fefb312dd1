import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { acceptCommand, driftOf } from "../src/content/drift.ts";
import { bullets, entry, fenced, section, tableBlocks } from "../src/text/blocks.ts";
import { reportDocument } from "../src/text/documents.ts";
import { TerminalWriter } from "../src/text/terminal.ts";
import { check, sampleReport } from "./sample-run.ts";

const write = (document, columns = 80, hasColour = false) =>
  new TerminalWriter({ columns, hasColour }).document(document);

const WORDS = ["a_b", "*x*", "<b>", "턴턴", "\x1b[2J", "\r", "\n", "\t", "\x9b", "`", "|", "word"];
const text = fc.array(fc.constantFrom(...WORDS), { maxLength: 30 }).map((all) => all.join(" "));

test("any text fits the terminal and controls nothing, and colour adds only colour", () => {
  const holds = (one, columns) => {
    const table = {
      title: one,
      head: ["a", "b"],
      rows: [[one, { text: one, tone: "bad" }]],
      notes: [],
    };
    const parts = [one, bullets([one]), fenced(one), fenced(`-${one}`, "diff")];
    const sections = [section(one, entry(one, "bad", parts)), tableBlocks(table)];
    const document = { title: one, tone: "bad", summary: one, sections };
    const plain = write(document, columns);
    expect(plain.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
    for (const line of plain.split("\n")) expect(stringWidth(line)).toBeLessThanOrEqual(columns);
    expect(stripVTControlCharacters(write(document, columns, true))).toBe(plain);
  };
  fc.assert(fc.property(text, fc.integer({ min: 30, max: 140 }), holds), { seed: 5, numRuns: 60 });
});

test("a failure is shown once and unescaped, below the tables and above the verdict", () => {
  const failed = { ...check("file_contains", "failed"), message: 'expected "[x]" in a_*.txt' };
  const shown = write(reportDocument(sampleReport([{ verdict: "failed", checks: [failed] }])));
  expect(shown.split('expected "[x]" in a_*.txt')).toHaveLength(2);
  expect(shown).toMatch(/\nProbes and tasks\n.*\nFailures\n.*\n✗ dhelix-e2e: failed\n$/s);
  expect(shown).not.toMatch(/stack|rated|score:/i);
});

test("accepting is offered only for the sessions that it would not refuse", () => {
  const drift = [{ turn: 0, exchange: 0, field: "system prompt", summary: "", diff: "- a\n+ b" }];
  const replay = (id, verdict, path = `recordings/${id}.json`) => ({
    ...{ id, verdict, drift, wentLive: null },
    replies: { kind: "cassette", path, origin: {} },
  });
  const hint = (...sessions) => acceptCommand("R", driftOf(sessions));
  expect(hint(replay("a", "passed"))).toBe("dhelix-e2e cassette accept R");
  expect(hint(replay("a", "passed"), replay("b", "diverged"))).toBe(
    "dhelix-e2e cassette accept R --session a",
  );
  expect(hint(replay("b", "diverged"))).toBeUndefined();
  expect(hint(replay("a", "passed", "dhelix-e2e/recordings/a.json"))).toBeUndefined();
});
