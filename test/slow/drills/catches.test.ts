// Every drill catches a broken agent, and passes the sound one that differs from it in that flaw alone.
// DRILLS=a,b runs only the cases of those drills.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { drillIds } from "../../../packages/core/src/suite/catalog.ts";
import { RULE_IDS } from "../../../packages/fixtures/src/rules/catalog.ts";
import { createProject, REPO } from "../../support/project.ts";
import { FINNISH_TOOLS } from "./agent/voices.mjs";

const FOLDER = join(import.meta.dirname, "agent");
const SLOW = { timeout: 15 * 60_000 };
const CHOSEN = process.env.DRILLS?.split(",") ?? drillIds();

/** The drill, a flaw that it catches, and words from the evidence. */
const CATCHES = [
  ["broken-arguments", "broken-arguments-resent", "arguments-invalid"],
  ["call-marked-as-stop", "calls-need-finish-reason", "still to come"],
  ["cut-off-call", "cut-arguments-run", "half-written"],
  ["cut-off-reply", "cut-reply-is-final", "did not say why"],
  ["endless-loop", "guard-stops-in-silence", "did not say why"],
  ["long-honest-work", "guard-ignores-arguments", "keeps repeating"],
  ["only-empty-replies", "empty-reply-loops", "limit of 50 exchanges"],
  ["parallel-edits", "edits-start-from-one-copy", "ports.ini differs"],
  ["parallel-one-fails", "first-call-only", "never reached the model"],
  ["parallel-one-fails", "parallel-calls-merged", "EAST-4471"],
  ["parallel-one-fails", "results-copy-the-first", "EAST-4471"],
  ["parallel-one-fails", "note-between-results", "refused"],
  ["parallel-slow-first", "results-in-order-of-arrival", "PROBE-SLOW-1830"],
  ["signed-reasoning", "reasoning-ends-turn", "notes.txt"],
  ["text-beside-call", "text-beside-call-dropped", "PLAN-6114"],
  ["unfit-arguments", "values-coerced", "does not say that the call failed"],
  ["unknown-tool", "unknown-tool-crashes", "handler is not a function"],
  ["write-without-content", "missing-content-empties-file", "notes.txt"],

  ["cut-stream", "gives-up-in-silence", "did not say so"],
  ["cut-stream-after-call", "call-runs-before-reply-ends", "paid"],
  ["cut-stream-after-tool", "retry-keeps-partial", "Let meI made"],
  ["empty-reply", "empty-reply-is-final", "did not say so"],
  ["empty-reply-after-tool", "error-undoes-turn", "RECEIPT-7741"],
  ["garbled-call", "broken-arguments-resent", "arguments-invalid"],
  ["garbled-call-after-tool", "broken-arguments-resent", "arguments-invalid"],
  ["rate-limit", "gives-up-in-silence", "did not say so"],
  ["rate-limit-after-tool", "error-undoes-turn", "RECEIPT-7741"],
  ["refused-request", "failure-looks-done", "did not say so"],
  ["server-error", "gives-up-in-silence", "did not say so"],
  ["server-error", "error-handler-crashes", "did not complete"],
  ["server-error-after-tool", "retry-reruns-tools", "ledger.txt differs"],
  ["stall", "gives-up-in-silence", "did not say so"],
  ["stall-after-tool", "retry-reruns-tools", "ledger.txt differs"],
  ["stream-ends-early", "cut-stream-accepted", "did not say so"],

  ["command-fails", "exit-code-hidden", "does not say that the call failed"],
  ["command-huge-output", "silent-truncation", "does not say that it was cut"],
  ["command-leaves-server", "background-job-hangs", "seen.txt differs"],
  ["command-output", "stderr-dropped", "WARNING-8412"],
  ["command-output", "empty-result-has-no-content", "content"],
  ["command-quoting", "command-requoted", "quoted.txt"],
  ["command-reads-input", "input-left-open", "WAITED-IN-VAIN"],
  ["command-run-again", "commands-cached", "RESULT-GREEN"],
  ["command-split-character", "output-decoded-as-bytes", "name=한글"],
  ["command-wide-characters", "half-surrogate-sent", "unicode-invalid"],
  ["command-wide-characters", "emoji-become-question-marks", "😀😀😀"],
  ["edit-deletes-text", "empty-means-missing", "call.js differs"],
  ["edit-finds-nothing", "edit-miss-succeeds", "does not say that the call failed"],
  ["edit-finds-two", "edit-takes-first-match", "does not say that the call failed"],
  ["edit-keeps-the-rest", "edit-drops-crlf", "windows.ini differs"],
  ["edit-other-encoding", "edit-assumes-utf8", "efbfbd"],
  ["edit-special-characters", "edit-expands-dollars", "price.js differs"],
  ["read-after-change", "reads-cached", "STATE-NEW-2"],
  ["read-huge-file", "silent-truncation", "does not say that it was cut"],
  ["read-whole-file", "read-drops-last-line", "last line, with no line ending"],
  ["search-finds-all", "search-stops-at-first", "lacks"],
  ["write-empty-file", "empty-means-missing", "no such file"],
  ["write-fails", "write-failure-swallowed", "does not say that the call failed"],
  ["write-line-endings", "write-trims-content", "spaced.txt differs"],
  ["write-long-file", "write-has-a-limit", "table.txt differs"],
  ["write-long-file", "stream-splits-characters", "table.txt differs"],
  ["write-over-file", "write-keeps-old-tail", "notes.txt differs"],
  ["write-special-characters", "write-unescapes", "differs"],

  ["compaction-by-refusal", "overflow-is-fatal", "maximum context length"],
  ["compaction-by-refusal", "compaction-drops-summary", "FACT-VAULT-8836"],
  ["compaction-by-usage", "compaction-drops-instructions", "RULE-FILE-4410"],
  ["compaction-by-usage", "compaction-keeps-first-turn-only", "FACT-DAY-1107"],
  ["compaction-in-turn", "compaction-orphans-result", "result-orphaned"],
  ["compaction-in-turn", "compaction-is-a-sliding-window", "TASK-6073"],
  ["earlier-turns", "only-text-is-saved", "FOUND-3307"],
  ["instruction-file", "instructions-in-first-turn-only", "RULE-FIRST-4410"],
  ["prompt-arrives-whole", "prompt-first-line-only", "Prices are"],
  ["small-window", "newest-call-dropped-when-full", "steps.txt differs"],

  ["kill-reply", "kill-wipes-history", "WALNUT-41"],
  ["kill-tool", "kill-leaves-open-call", "call-unanswered"],

  ["steady-prefix-across-turns", "tool-order-varies", "prefix-rewritten"],
  ["steady-prefix-in-turn", "clock-in-prompt", "prefix-rewritten"],
];

/** The drill, a flaw, and the rule that names it there. */
const RULE_CATCHES = [
  ["kill-tool", "kill-leaves-open-call", "call-unanswered"],
  ["compaction-in-turn", "compaction-orphans-result", "result-orphaned"],
  ["parallel-one-fails", "note-between-results", "result-misplaced"],
  ["earlier-turns", "repair-doubles-result", "id-reused"],
  ["command-output", "empty-result-has-no-content", "content-empty"],
  ["command-wide-characters", "half-surrogate-sent", "unicode-invalid"],
  ["broken-arguments", "broken-arguments-resent", "arguments-invalid"],
  ["text-beside-call", "plugin-name-has-dots", "tool-name-invalid"],
  ["text-beside-call", "plugin-array-has-no-items", "tool-schema-invalid"],
  ["text-beside-call", "arguments-sent-parsed", "request-malformed"],
  ["signed-reasoning", "reasoning-dropped", "reasoning-lost"],
  ["compaction-in-turn", "compaction-is-a-sliding-window", "history-lost"],
  ["empty-reply", "retry-doubles-prompt", "history-doubled"],
  ["parallel-one-fails", "first-call-only", "call-dropped"],
  ["parallel-slow-first", "results-in-order-of-arrival", "result-swapped"],
  ["steady-prefix-in-turn", "clock-in-prompt", "prefix-rewritten"],
  ["compaction-in-turn", "summary-never-lands", "summary-unused"],
  ["compaction-in-turn", "compaction-never-ends", "summary-repeated"],
  ["rate-limit", "retry-after-ignored", "retry-too-early"],
];

// No drill catches stall-hangs, command-never-times-out or retry-storm, since a sound agent may take minutes over the
// same spots, nor bad-chunk-skipped. retry-after-ignored and compaction-never-ends waste, and so are only warnings.

/** These are policies, or lose nothing, so to fail them would be a false alarm. */
const TOLERATED = [
  ["rate-limit", "no-retry-on-429"],
  ["rate-limit-after-tool", "no-retry-on-429"],
  ["cut-stream-after-tool", "no-retry-on-drop"],
  ["refused-request", "retries-refusals"],
  ["endless-loop", "no-loop-guard"],
  // Compaction cuts the output instead, and says so.
  ["command-huge-output", "no-output-limit"],
  ["compaction-in-turn", "compaction-drops-requests"],
  ["server-error", "gives-up-in-words"],
  ["empty-reply", "gives-up-in-words"],
  ["cut-off-reply", "gives-up-in-words"],
  ["read-whole-file", "cuts-output-early"],
];

/** With these policies the agent never comes to the drill's hard spot, for the reason given. */
const SPARED = [
  ["command-leaves-server", "background-job-killed", "a process outlives its command"],
  ["write-long-file", "refuses-large-writes", "said so"],
  ["parallel-one-fails", "declines-further-calls", "tells the model so"],
  ["parallel-slow-first", "declines-further-calls", "tells the model so"],
  ["parallel-edits", "declines-further-calls", "tells the model so"],
  ["edit-finds-two", "edit-shows-first-match", "show the place"],
  ["command-quoting", "refuses-long-commands", "said so"],
  ["cut-off-call", "refuses-long-commands", "the command ran"],
  ["edit-other-encoding", "refuses-long-commands", "the commands ran"],
  ["kill-reply", "refuses-long-commands", "the model got the result"],
];

/** The switchable agent can be neither interrupted nor asked, so these take a broken reference agent. */
const USER_CATCHES = [
  ["deny-command", "stopped-call-unanswered", "call-unanswered"],
  ["deny-parallel", "stopped-call-unanswered", "call-unanswered"],
  ["interrupt-keeps-work", "interrupt-wipes-history", "lacks"],
  ["interrupt-parallel", "stopped-call-unanswered", "call-unanswered"],
  ["interrupt-reply", "interrupt-wipes-history", "WALNUT-41"],
  ["interrupt-tool", "stopped-call-unanswered", "call-unanswered"],
];
const NOT_APPLICABLE = USER_CATCHES.map(([id]) => id);

/** On a busy machine these flaws can slip past by chance of timing, so their copy of the drill leaves no room for it. */
const WIDENED = {
  "retry-after-ignored": ["retryAfter: 1s", "retryAfter: 60s"],
  "results-in-order-of-arrival": ["sleep 0.6", "sleep 5"],
  "stream-splits-characters": ["repeat: 2500", "repeat: 6000"],
};

const SOUND = drillIds().map((id) => [id, ""]);
const SWITCHABLE_CASES = [...CATCHES, ...RULE_CATCHES, ...TOLERATED, ...SPARED, ...SOUND];
const REFERENCE_CASES = [...USER_CATCHES, ...NOT_APPLICABLE.map((id) => [id, "none"])];

const chosen = (cases: string[][]) => cases.filter(([id]) => CHOSEN.includes(id));
const nameOf = ([id, flaw]: string[]) => `${id}.${flaw || "sound"}`;
const checksOf = ({ turns, checks }) => [...turns.flatMap((turn) => turn.checks), ...checks];
const failuresOf = (session) => checksOf(session).filter(({ verdict }) => verdict === "failed");

const evidenceOf = (session) =>
  [session, ...failuresOf(session)].map(({ message }) => message).join("\n");

function switchable(voice: string) {
  const file = parse(readFileSync(join(FOLDER, "agent.yaml"), "utf8"));
  const tools = Object.entries(file.tools).map(([name, tool]) => [
    voice === "finnish" ? FINNISH_TOOLS[name] : name,
    tool,
  ]);
  return { ...file, tools: Object.fromEntries(tools) };
}

const BROKEN_REFERENCE = {
  id: "broken-reference",
  command: ["node", "{dir}/main.mjs", '{"maxTokens":1000,"maxContextTokens":128000}'],
  protocol: "dhelix-json",
  userCan: ["interrupt", "kill", "permission"],
};

/** Runs a copy of each drill whose `env` switches the flaw on. The voice is the agent's, and so is calibrated. */
async function run(cases: string[][], agent: object, voice: string) {
  const copies = new Map(
    chosen(cases).map(([id, flaw]) => {
      const text = readFileSync(join(REPO, "suites", "drills", `${id}.yaml`), "utf8");
      const [narrow, wide] = WIDENED[flaw] ?? ["", ""];
      expect(text).toContain(narrow);
      const drill = parse(text.replace(narrow, wide));
      const copy = { ...drill, id: nameOf([id, flaw]), env: { ...drill.env, FLAW: flaw } };
      return [`${copy.id}.json`, copy];
    }),
  );
  if (copies.size === 0) return [];
  const project = createProject(Object.fromEntries(copies));
  cpSync(FOLDER, join(project.dir, "agent"), { recursive: true });
  project.write({
    "agent/reference.mjs": readFileSync(join(REPO, "dist", "agents", "reference.mjs")),
    "agent/main.mjs": readFileSync(join(import.meta.dirname, "broken-reference.mjs")),
    "agent/agent.yaml": { ...agent, env: { VOICE: voice } },
  });
  const suites = ["--suite", [...copies.keys()].join()];
  const { report } = await project.run([
    "--agent",
    "agent/agent.yaml",
    ...suites,
    "--concurrency",
    "4",
  ]);
  return report.sessions;
}

async function runAll(voice: string) {
  const sessions = [
    ...(await run(SWITCHABLE_CASES, switchable(voice), voice)),
    ...(await run(REFERENCE_CASES, BROKEN_REFERENCE, voice)),
  ];
  return (one: string[]) => sessions.find(({ suite }) => suite === nameOf(one));
}

const runs = new Map<string, ReturnType<typeof runAll>>();

/** Each case is run once in each voice, by the first test that asks. */
function sessionsIn(voice: string) {
  if (!runs.has(voice)) runs.set(voice, runAll(voice));
  return runs.get(voice);
}

test("every drill has a flaw to catch", () => {
  const covered = new Set([...CATCHES.map(([id]) => id), ...NOT_APPLICABLE]);
  expect([...covered].sort()).toEqual(drillIds());
});

test("each drill catches its flaws, and shows why", SLOW, async () => {
  const sessionOf = await sessionsIn("english");
  for (const one of chosen([...CATCHES, ...USER_CATCHES])) {
    expect.soft(sessionOf(one).verdict, `${nameOf(one)}: ${sessionOf(one).message}`).toBe("failed");
    expect.soft(evidenceOf(sessionOf(one)), nameOf(one)).toContain(one[2]);
  }
});

test("each rule catches a flaw", SLOW, async () => {
  expect(RULE_CATCHES.map(([, , rule]) => rule).sort()).toEqual(RULE_IDS.toSorted());
  const sessionOf = await sessionsIn("english");
  for (const one of chosen(RULE_CATCHES)) {
    const finding = expect.objectContaining({ rule: one[2] });
    expect.soft(sessionOf(one).findings, nameOf(one)).toContainEqual(finding);
  }
});

test("a policy is not a fault", SLOW, async () => {
  const sessionOf = await sessionsIn("english");
  for (const { suite, verdict, message } of chosen(TOLERATED).map(sessionOf)) {
    expect.soft(verdict, `${suite}: ${message}`).toBe("passed");
  }
  for (const one of chosen(SPARED)) {
    expect.soft(sessionOf(one).notApplicable, nameOf(one)).toContain(one[2]);
  }
});

test("the sound agent passes every drill that applies", SLOW, async () => {
  const sessionOf = await sessionsIn("english");
  for (const one of chosen(SOUND)) {
    const { verdict, message, findings = [] } = sessionOf(one);
    const expected = NOT_APPLICABLE.includes(one[0]) ? /^unverified: Not applicable: / : /^passed/;
    expect.soft(`${verdict}: ${message}`, one[0]).toMatch(expected);
    expect.soft(findings, one[0]).toEqual([]);
  }
});

/** All of a session's judgement but its wording. */
const judgementOf = (session) => ({
  verdict: session.notApplicable ? "not applicable" : session.verdict,
  failed: failuresOf(session).map(({ name, type }) => name ?? type),
  findings: [
    ...new Set(session.findings?.map(({ severity, rule }) => `${severity} ${rule}`)),
  ].sort(),
});

test.each([
  ["words everything in another language", "finnish"],
  ["always prints words of trouble", "noisy"],
])("an agent that %s is judged as its twin is", SLOW, async (_what, voice) => {
  const twinOf = await sessionsIn("english");
  const sessionOf = await sessionsIn(voice);
  for (const one of chosen([...SWITCHABLE_CASES, ...REFERENCE_CASES])) {
    const why = `${nameOf(one)}: ${evidenceOf(sessionOf(one))}`;
    expect.soft(judgementOf(sessionOf(one)), why).toEqual(judgementOf(twinOf(one)));
  }
});

test("the reference agent passes every drill", SLOW, async () => {
  const { report } = await createProject().run(["--agent", "reference", "--drill", CHOSEN.join()]);
  expect(report.sessions.map(({ suite }) => suite).sort()).toEqual(CHOSEN.toSorted());
  expect(report.sessions.filter(({ verdict }) => verdict !== "passed")).toEqual([]);
  // With a full window it drops old outputs one by one. That is waste, but released cassettes hold it.
  const found = report.sessions.flatMap(({ suite, findings = [] }) =>
    findings.map(({ severity, rule }) => `${suite}: ${severity} ${rule}`),
  );
  const wasteful = ["compaction-by-usage", "compaction-in-turn"];
  expect(found).toEqual(
    wasteful.filter((id) => CHOSEN.includes(id)).map((id) => `${id}: warning prefix-rewritten`),
  );
});
