import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../../support/queue.ts";
import {
  AGENT,
  BUILD,
  createVersionsProject,
  startOnceModel,
  WITH_KEY,
} from "../../support/versions.ts";

const UNBUILT = [...AGENT, "--mode", "scripted"];
const SCRIPTED = [...UNBUILT, ...BUILD];

test("uncommitted work is compared with a ref, in turns, and the checkout is only read", async () => {
  const { project, dir, git, edit, buildsRun, buildsKept } = createVersionsProject();
  edit({ runsTwice: true });
  project.write({ "upstream/.env": "TOKEN=1", "upstream/new.txt": "untracked" });
  const checkout = () => [
    readFileSync(join(dir, ".git/index")),
    readdirSync(dir, { recursive: true }),
    git("for-each-ref"),
  ];
  const before = checkout();
  const flags = [...SCRIPTED, "--against", "good"];
  const { code, report } = await project.run([
    ...flags,
    "--repeat",
    "2",
    "--out",
    "out",
    "--label",
    "bug",
  ]);
  expect([code, report.verdict, report.comparison.answer]).toEqual([1, "failed", "regressed"]);
  expect(report.sessions.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
    "001-once-tiny-good passed",
    "002-once-tiny failed",
    "003-once-tiny failed",
    "004-once-tiny-good passed",
  ]);
  expect(checkout()).toEqual(before);
  const copied = ["new.txt", ".env"].map((name) => existsSync(join(buildsRun()[1], name)));
  expect(copied).toEqual([true, false]);
  expect(project.read("out/report.md")).toMatch(/^# dhelix-e2e: regressed/);
  expect(JSON.parse(project.read("out/compare.json")).answer).toBe("regressed");

  edit({ system: "Be kind." });
  expect((await project.run(flags)).code).toBe(0);
  expect(buildsRun()).toHaveLength(3);
  expect(await project.ok(["status"])).toMatch(
    /no difference detected.*\n.* bug +finished +regressed/,
  );
  for (const name of ["bug", "last~1"])
    expect((await project.report(name)).runId).toBe(report.runId);
  expect((await project.cli(["compare", "bug", "last"])).stdout).toContain("compare: improved");
  expect((await project.cli(["report", "bug~1"])).stderr).toContain("the oldest is bug~0");

  await project.ok(["prune", "--keep", "1"]);
  expect(buildsKept()).toHaveLength(2);
  await project.ok(["prune", "--older-than", "0"]);
  expect(buildsKept()).toEqual([]);
});

test("a plan's versions replay one cassette, and links that became folders or the reverse are not followed", async () => {
  const { project, dir, edit, commit, buildsRun } = createVersionsProject();
  await project.ok(["run", ...SCRIPTED, "--versions", "good", "--record"]);
  const outside = join(project.dir, "outside");
  project.write({ "outside/a.js": "precious" });
  symlinkSync(outside, join(dir, "linked"));
  edit({ runsTwice: true });
  commit();
  edit({});
  for (const name of ["linked", "src"]) rmSync(join(dir, name), { recursive: true });
  project.write({ "upstream/linked/a.js": "new" });
  symlinkSync(outside, join(dir, "src"));
  const selection = { suites: ["once.yaml"], agents: ["upstream/agent.yaml"], mode: "replay" };
  project.write({
    "plan.yaml": { ...selection, build: "sh build.sh", versions: ["HEAD~1", "HEAD", "."] },
  });
  const { code, report } = await project.run(["--plan", "plan.yaml"]);
  const passed = report.sessions.filter(({ verdict }) => verdict === "passed");
  expect([code, ...passed.map(({ agent }) => agent)]).toEqual([1, "tiny@HEAD~1", "tiny"]);
  expect(report.comparison.message).toMatch(/^tiny@HEAD: The new run passes less often/);

  const copy = buildsRun().at(-1);
  expect(readFileSync(join(copy, "linked/a.js"), "utf8")).toBe("new");
  expect(readlinkSync(join(copy, "src"))).toBe(outside);
  expect(project.read("outside/a.js")).toBe("precious");
});

test("a slow first session holds up the decision, and an interrupted run goes on to it with its own builds", async () => {
  const { project, edit } = createVersionsProject();
  edit({ runsTwice: true });
  const model = await startOnceModel((session) => session === 1 && new Promise(() => {}));
  const flags = [...AGENT, ...BUILD, ...model.flags, "--against", "good", "--until-decided"];
  const { child, done } = project.start(["run", ...flags, "--repeat", "20"], { env: WITH_KEY });
  await eventually(model.sessions).toBeGreaterThan(15);
  child.kill("SIGINT");
  await done;
  edit({});
  await project.ok(["prune"]);
  const { code, stdout } = await project.cli(["resume", "last", "--json"], { env: WITH_KEY });
  const { comparison, sessions } = JSON.parse(stdout);
  expect([code, comparison.answer]).toEqual([1, "regressed"]);
  expect(comparison.skipped).toBeGreaterThan(15);
  expect(sessions).toHaveLength(40 - comparison.skipped);
  expect(sessions.filter(({ verdict }) => !/passed|failed/.test(verdict))).toEqual([]);
  expect(await project.ok(["report", "last"])).toContain("pairs in the first 6 repeats");
});

test("what cannot be compared is refused before any session, or else is no pass", async () => {
  const { project, dir } = createVersionsProject();
  const command = ["node", join(dir, "main.mjs"), "{prompt}"];
  project.write({ "upstream/fixed.yaml": { id: "fixed", command } });
  project.write({
    "upstream/.gitignore": "settings.json\nnode_modules\n",
    "upstream/node_modules/a": "",
  });
  symlinkSync("../src", join(dir, "node_modules/workspace"));
  const linking = ["--build", 'ln -s "$DHELIX_E2E_CHECKOUT/node_modules" .'];
  const fixed = ["--suite", "once.yaml", "--agent", "upstream/fixed.yaml", "--mode", "scripted"];
  const refusals = [
    [[...SCRIPTED, "--against", "nowhere"], "has no commit nowhere"],
    [[...SCRIPTED, "--against", "v1"], "v1 does not build"],
    [[...SCRIPTED, "--against", "good", "--record"], "one cassette"],
    [[...SCRIPTED, "--against", "good", "--until-decided"], "for a live model"],
    [[...SCRIPTED, "--label", "last"], "cannot be a run's label"],
    [[...UNBUILT, ...linking, "--against", "good"], `node_modules/workspace leads to ${dir}/src`],
    [[...fixed, "--against", "good"], "the same for every version"],
  ];
  const results = await Promise.all(refusals.map(([flags]) => project.cli(["run", ...flags])));
  expect(results).toMatchObject(
    refusals.map(([, message]) => ({ code: 2, stderr: expect.stringContaining(message) })),
  );
  expect(await project.ok(["status"])).toBe("No runs yet.");

  // Without its settings, the agent starts in neither version.
  const copying = ["--build", 'cp -a "$DHELIX_E2E_CHECKOUT/node_modules" .'];
  const { code, report } = await project.run([...UNBUILT, ...copying, "--against", "good"]);
  expect([code, report.comparison.answer]).toEqual([2, "not comparable"]);
  expect(report.comparison.message).toContain("without ignored files");
});
