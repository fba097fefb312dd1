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
import { CATCHES, RULE_CATCHES, SPARED, TOLERATED } from "./catches.ts";

const FOLDER = join(import.meta.dirname, "agent");
const SLOW = { timeout: 15 * 60_000 };
const CHOSEN = process.env.DRILLS?.split(",") ?? drillIds();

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
  // No drill names a vendor. The tests of the profiles try what each one demands.
  const rules = RULE_IDS.filter((id) => id !== "vendor-demand");
  expect(RULE_CATCHES.map(([, , rule]) => rule).sort()).toEqual(rules.toSorted());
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
