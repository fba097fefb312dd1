// The default audit leaves out the drills for which cases of a law stand. Those must judge each flaw as the drill does.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { CASES_OF_DRILL } from "../../../packages/audit/src/laws/drills.ts";
import { createProject } from "../../support/project.ts";
import { CATCHES, SPARED, TOLERATED } from "./catches.ts";

vi.setConfig({ testTimeout: 15 * 60_000 });

function switchableAgent() {
  const project = createProject();
  cpSync(join(import.meta.dirname, "agent"), join(project.dir, "agent"), { recursive: true });
  const sound = parse(project.read("agent/agent.yaml"));
  return async (FLAW: string, flags: string[]) => {
    project.write({ "agent/agent.yaml": { ...sound, env: { FLAW } } });
    const audit = ["audit", "--agent", "agent/agent.yaml", "--json", ...flags];
    const { code, stdout, stderr } = await project.cli(audit);
    expect(stdout, stderr).not.toBe("");
    return { code, stderr, bugs: JSON.parse(stdout).bugs };
  };
}

const casesFor = (drills: string[]) => [
  "--law",
  [...new Set(drills.flatMap((drill) => CASES_OF_DRILL[drill]))].join(),
];

/** Each flaw of these rows, with its drills that cases stand for. */
function byFlaw(rows: string[][]): [string, string[]][] {
  const replaced = rows.filter(([drill]) => Object.hasOwn(CASES_OF_DRILL, drill));
  return [...new Set(replaced.map(([, flaw]) => flaw))].map((flaw) => [
    flaw,
    replaced.filter((row) => row[1] === flaw).map(([drill]) => drill),
  ]);
}

test("the sound agent passes all those cases", async () => {
  const audit = switchableAgent();
  expect(await audit("", casesFor(Object.keys(CASES_OF_DRILL)))).toMatchObject({
    code: 0,
    bugs: [],
  });
});

test.each(byFlaw(CATCHES))("%s is caught by the cases for %s", async (flaw, drills) => {
  const audit = switchableAgent();
  const byCases = new Map(drills.map((drill) => [CASES_OF_DRILL[drill].join(), drill]));
  for (const drill of byCases.values()) {
    const { code, bugs, stderr } = await audit(flaw, casesFor([drill]));
    expect.soft(bugs, `${drill}\n${stderr}`).not.toEqual([]);
    expect.soft(code, drill).toBe(1);
  }
});

test.each(byFlaw([...TOLERATED, ...SPARED]))(
  "the policy %s is no bug in the cases for %s",
  async (policy, drills) => {
    const { code, bugs } = await switchableAgent()(policy, casesFor(drills));
    expect(bugs).toEqual([]);
    expect(code).not.toBe(1);
  },
);

test("a fault on a summary tells an agent that then loses its history from the sound one", async () => {
  const audit = switchableAgent();
  const flags = ["--law", "summary-fault+refused"];
  expect(await audit("", flags)).toMatchObject({ code: 0, bugs: [] });
  const { bugs } = await audit("failed-summary-wipes-history", flags);
  expect(bugs.map(({ id }) => id)).toContain("summary-fault+refused:forgets-rule");
});

test.each([
  ["background-job-killed", ["--drill", "command-leaves-server", "--law", "stopping"]],
  ["emoji-become-question-marks", ["--drill", "command-wide-characters"]],
  ["compaction-keeps-first-turn-only", ["--drill", "compaction-by-usage"]],
])("the wrong fix %s fails", async (flaw, flags) => {
  const { code, bugs, stderr } = await switchableAgent()(flaw, flags);
  expect(bugs, stderr).not.toEqual([]);
  expect(code).toBe(1);
});

test("an agent that begins to kill its background jobs turns its baseline red", async () => {
  const audit = switchableAgent();
  const flags = ["--drill", "command-leaves-server", "--baseline", "known.json"];
  expect((await audit("", [...flags, "--update-baseline"])).code).toBe(0);
  expect((await audit("background-job-killed", flags)).code).toBe(1);
});
