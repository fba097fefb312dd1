import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { bullets, fenced, tableBlocks } from "../src/text/blocks.ts";
import { renderMarkdown } from "../src/text/documents.ts";
import { toMarkdown } from "../src/text/markdown.ts";
import { check, repeats, sampleReport } from "./sample-run.ts";

const markdown = (...samples) => renderMarkdown(sampleReport(samples)).replace(/ +/g, " ");
const parser = new MarkdownIt({ html: true, linkify: true });

const PIECES = [
  ..."`*_~|\\[]()<>!#-+=&$. \n\ta1한",
  "```",
  "<b>",
  "&amp;",
  "1.",
  "---",
  "@me",
  "http://a.test",
  "www.a.test",
  "\x1b[2J",
];
const hostile = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 14 })
  .map((pieces) => pieces.join(""));

test("any text stays text in a list, a table and a code block", () => {
  const render = (text) =>
    toMarkdown({
      title: text,
      sections: [
        text,
        bullets([text]),
        tableBlocks({ title: text, head: ["a", "b"], rows: [[text, "end"]], notes: [] }),
        fenced(text),
        "after",
      ],
    });
  const shapeOf = (tokens) => tokens.map(({ type }) => type);
  const expected = shapeOf(parser.parse(render("x"), {}));
  fc.assert(
    fc.property(
      hostile.filter((text) => text.trim() !== ""),
      (text) => {
        const tokens = parser.parse(render(text), {});
        expect(shapeOf(tokens)).toEqual(expected);
        expect(tokens.map(({ content }) => content)).toContain("end");
        const inlineTypes = shapeOf(tokens.flatMap(({ children }) => children ?? []));
        expect(inlineTypes.filter((type) => type !== "text" && type !== "code_inline")).toEqual([]);
        expect(render(text)).not.toContain("\x1b");
      },
    ),
    { seed: 8, numRuns: 3000 },
  );
});

test("ordinary messages need no escapes", () => {
  const message = "file_contains: `npm test` cost $0.12 in src/a_b.ts (1 > 0 & more)";
  expect(toMarkdown({ title: "1. a", summary: bullets([message]) })).toBe(
    `# 1. a\n\n- ${message}\n`,
  );
});

test("failures come first, once each, with the commands that reproduce and re-record them", () => {
  const text = markdown(...repeats(1, 3), {
    verdict: "diverged",
    plan: { mode: "replay", rerecord: "dhelix-e2e run --record" },
    start: { worker: "worker-1/ab" },
  });
  expect(text.match(/^##+ .*/gm).slice(0, 4)).toEqual([
    "## Failures",
    "### greeting failed: reference, small, live",
    "### greeting diverged: reference, replay of small",
    "## Pass rates",
  ]);
  expect(text).toContain("To reproduce:\n\n```sh\ndhelix-e2e run --suite greeting\n```");
  expect(text).toContain("record again:\n\n```sh\ndhelix-e2e run --record\n```");
  expect(text).toContain("on the worker worker-1/ab");
  expect(text).toContain("| 1/3 | 33% (6–79%) | 100% | 0% |");
});

test("a stack sums its components, counts each once, and never shows a part as the whole", () => {
  const of = (type, verdict, component, data = {}) =>
    check(verdict, { type, data: { component, ...data } });
  const text = markdown({
    verdict: "failed",
    plan: { kind: "stack", suite: "flutter-webview" },
    turns: [[of("tests", "failed", "backend", { passed: 1, failed: 9 })], []],
    checks: [
      of("build", "passed", "backend"),
      of("build", "unverified", "app"),
      of("tests", "passed", "backend", { passed: 12, failed: 0, skipped: 1 }),
      of("tests", "passed", "web", { passed: 3, failed: 0, skipped: 0 }),
      of("coverage", "failed", "backend", { covered: 7999, total: 10_000 }),
    ],
  });
  expect(text).toContain(
    "| flutter-webview | failed | passed, partly unverified | 15/16 | 79.9%, failed | 2 | not rated |",
  );
  for (const line of [
    "Stacks tested: 1 of 5",
    "Turns completed: 2 of 2",
    "Total iterations: 2",
    "Turns that read DHELIX.md: 0, 1",
    "Issues found: ",
    "Qualitative assessment: not rated",
  ]) {
    expect(text).toContain(`- ${line}`);
  }
});

test("ratings are labelled model-judged, and those of scripted work stay out of a live model's score", () => {
  const judged = (score) => [
    {
      type: "judgement",
      model: "critic",
      replies: "live",
      score,
      ratings: [{ criterion: "architecture", rating: score, reason: "Tidy.", cites: ["a.js"] }],
    },
  ];
  const text = markdown({ events: judged(2) }, { events: judged(5), plan: { mode: "scripted" } });
  expect(text).toContain("- Score: 2.0/5, model-judged");
  expect(text).toContain("- Architecture: 2/5. Tidy. (a.js)");
});

test("the protocol matrix keeps protocol checks apart from task checks", () => {
  const cell = (upstreamType, task) => ({
    verdict: task,
    plan: { agent: "pi-chat", upstreamType, reproduce: "dhelix-e2e run --harness pi-chat" },
    turns: [[check("passed", { type: "protocol_wire" }), check(task)]],
  });
  const text = markdown(cell("responses", "passed"), cell("messages", "failed"));
  expect(text).toContain("| Harness | responses | messages |");
  expect(text).toContain(
    "| pi-chat | passed: protocol 1/1, task 1/1 | failed: protocol 1/1, task 0/1 |",
  );
  expect(text).toContain("proves nothing about a real model");
});

test("what qualifies a pass is said once: drift, a resume, no sandbox, and replies that were not live", () => {
  const drift = {
    type: "drift",
    turn: 0,
    exchange: 0,
    field: "system prompt",
    summary: "reworded",
    diff: "- a\n+ b",
  };
  const replayed = { plan: { mode: "replay" }, events: [drift], start: { sandbox: "none" } };
  const text = markdown(replayed, replayed, { start: { resumed: true } });
  for (const words of [
    "Drift in system prompt",
    "how a model would answer the new prompt",
    "No sandbox",
    "Resumed after",
    "not a model's score",
    "a cassette of small",
  ]) {
    expect(text.split(words), words).toHaveLength(2);
  }
});

test("a thousand failures fit in a pull request's comment", () => {
  const samples = Array.from({ length: 1000 }, (_, at) => ({
    verdict: "failed",
    plan: { suite: `suite-${at % 200}`, kind: "stack" },
    turns: [
      Array(8).fill(
        check("failed", { message: "x".repeat(5000), data: { output: "y".repeat(5000) } }),
      ),
    ],
  }));
  expect(renderMarkdown(sampleReport(samples)).length).toBeLessThan(65_536);
});
