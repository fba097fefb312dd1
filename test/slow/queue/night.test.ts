import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { eventually, filesHolding, KEY, startSharedRedis } from "../../support/queue.ts";
import {
  AGENT,
  BUILD,
  createVersionsProject,
  startOnceModel,
  WITH_KEY,
} from "../../support/versions.ts";

/** Follows a run of 30 repeats whose new version fails. */
async function expectEarlyStop(project, model, id: string, redis: string[] = []) {
  const { code, stderr } = await project.cli(["tail", id, ...redis]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`Run ${id} regressed`)]);
  const { comparison, sessions } = await project.report(id, ...redis);
  expect([sessions.length, comparison.skipped]).toEqual([model.sessions(), 60 - model.sessions()]);
  expect(comparison.skipped).toBeGreaterThan(40);
  const status = await project.json(["status", id, "--json", ...redis]);
  expect(status).toMatchObject({ state: "finished", answer: "regressed" });
  expect(Object.keys(status.counts).sort()).toEqual(["failed", "passed"]);
}

test("on a shared Redis, a queued comparison stops once it is decided", async () => {
  const { project, edit } = createVersionsProject();
  const redis = ["--redis", (await startSharedRedis(project)).url];
  project.onCleanup(() => project.cli(["daemon", "stop", ...redis]));
  edit({ runsTwice: true });
  const model = await startOnceModel();
  const flags = [...AGENT, ...BUILD, ...model.flags, ...redis, "--against", "good"];
  const id = await project.enqueue([...flags, "--until-decided", "--repeat", "30"], WITH_KEY);
  edit({});
  await expectEarlyStop(project, model, id, redis);
});

/** A user's clone of the agent, with a schedule that fires only when it is told to. */
function createNightProject() {
  const versions = createVersionsProject();
  const { project, git } = versions;
  git("branch", "--move", "trunk");
  git("clone", "--quiet", ".", "../clone");
  project.write({
    "plan.yaml": { suites: ["once.yaml"], agents: ["clone/agent.yaml"], mode: "scripted" },
    "tell.sh": `printf '%s|%s|%s\\0' "$DHELIX_E2E_NIGHT_OUTCOME $DHELIX_E2E_NIGHT_CODE" "$DHELIX_E2E_NIGHT_REPORTS" "$DHELIX_E2E_NIGHT_MESSAGE" >> told`,
    told: "",
  });
  const told = () =>
    project
      .read("told")
      .split("\0")
      .slice(0, -1)
      .map((line) => line.split("|"))
      .map(([outcome, reports, message]) => ({ outcome, reports, message }));
  const add = (...flags: string[]) =>
    project.ok([
      "schedule",
      "add",
      "nightly",
      "--plan",
      "plan.yaml",
      "--cron",
      "0 0 1 1 *",
      ...flags,
    ]);
  const last = async () => (await project.json(["schedule", "list", "--json"])).schedules[0].last;
  const fire = () => project.ok(["schedule", "fire", "nightly"]);
  const openNights = () => readdirSync(join(project.state, "daemon/private/nights"));
  async function night() {
    await fire();
    await eventually(openNights).toEqual([]);
    return told().at(-1);
  }
  return { ...versions, told, add, last, fire, openNights, night };
}

// One schedule lives through all of it, since each night costs a build, a run and several processes.
test("each night fetches, builds and is compared with the last good one, and the user hears once of every ending", async () => {
  const { project, dir, git, edit, commit, add, fire, night, openNights, told, last } =
    createNightProject();
  const waitFor = (name: string) =>
    `touch ${project.dir}/${name}.began; until [ -e ${project.dir}/${name}.go ]; do sleep 0.1; done`;
  const hasBegun = (name: string) =>
    eventually(() => existsSync(join(project.dir, `${name}.began`))).toBe(true);
  async function killDuring(name: string) {
    await hasBegun(name);
    process.kill(await project.daemonPid(), "SIGKILL");
    await project.ok(["daemon", "start"], WITH_KEY);
    project.write({ [`${name}.go`]: "" });
  }
  const build = ["--fetch", "origin/trunk", "--build", `${waitFor("build")}; sh build.sh`];
  const notify = `[ "$DHELIX_E2E_NIGHT_OUTCOME" = first ] || exec sh tell.sh; ${waitFor("tell")}; sh tell.sh; exit 3`;
  await project.ok(["daemon", "start"], WITH_KEY);
  // Adding the schedule builds the branch as it is then.
  project.write({ "build.go": "" });
  await add(...build, "--notify", notify);
  for (const name of ["build.began", "build.go"]) rmSync(join(project.dir, name));
  commit();

  // The first night is stuck, which keeps others from firing, and its daemon is killed twice.
  await fire();
  await hasBegun("build");
  for (const _ of [1, 2]) expect((await project.cli(["schedule", "fire", "nightly"])).code).toBe(2);
  await eventually(told).toHaveLength(1);
  await killDuring("build");
  await killDuring("tell");
  await eventually(openNights).toEqual([]);
  expect(told().map(({ outcome }) => outcome)).toEqual(["skipped 2", "first 0"]);
  expect((await project.json(["status", "--json"])).runs).toHaveLength(1);
  expect((await last()).problem).toContain("--notify command exited with code 3");
  const [, first] = told();

  edit({ runsTwice: true });
  commit();
  expect((await night()).outcome).toBe("regressed 1");
  await project.ok(["prune", "--older-than", "0"]);
  const again = await night();
  expect(again.outcome).toBe("regressed 1");
  const files = ["compare.html", "report.json", "result.json"];
  expect(readdirSync(again.reports)).toEqual(expect.arrayContaining(files));
  const { baseRunId } = JSON.parse(readFileSync(join(again.reports, "result.json"), "utf8"));
  expect(readFileSync(join(first.reports, "report.md"), "utf8")).toContain(baseRunId);
  expect((await project.report("nightly")).runId).toBe((await last()).runId);
  expect(readdirSync(join(project.state, "nights"))).toHaveLength(2);

  await add(...build, "--notify", notify, "--reports", "my reports");
  project.write({ "upstream/build.sh": `echo '$(touch spliced)' "$OPENAI_API_KEY"; exit 1` });
  commit();
  const broken = {
    outcome: "errored 2",
    reports: expect.stringContaining(join(project.dir, "my reports/nightly-")),
    message: expect.stringMatching(/does not build.*\$\(touch/s),
  };
  expect(await night()).toMatchObject(broken);
  expect(filesHolding(join(project.dir, "my reports"), "does not build")).toHaveLength(1);
  expect(existsSync(join(project.dir, "spliced"))).toBe(false);
  expect(filesHolding(project.root, KEY)).toEqual([]);
  expect(git("-C", "../clone", "status", "--porcelain", "--ignored", "--branch")).toMatch(
    /behind 3\]$/,
  );

  renameSync(dir, `${dir}-gone`);
  expect((await night()).message).toContain("origin/trunk could not be fetched");
  expect(told()).toHaveLength(6);
}, 240_000);

test("a schedule that an earlier release stored still fires, and its plan's comparison stops once it is decided", async () => {
  const { project, edit, last, openNights } = createNightProject();
  edit({ runsTwice: true });
  const model = await startOnceModel();
  project.write({
    "plan.yaml": {
      suites: ["once.yaml"],
      agents: ["upstream/agent.yaml"],
      baseUrl: model.url,
      apiKeyEnv: "OPENAI_API_KEY",
      build: "sh build.sh",
      against: "good",
      untilDecided: true,
      repeat: 30,
    },
  });
  const where = {
    plan: join(project.dir, "plan.yaml"),
    cwd: project.dir,
    queue: "default",
    priority: "normal",
  };
  const stored = {
    formatVersion: 1,
    name: "nightly",
    cron: "0 0 1 1 *",
    timezone: "UTC",
    ...where,
  };
  const earlier = { at: "2026-01-01T02:00:00.000Z", runId: "20260101-020000-000aaaa" };
  const path = join(project.state, "daemon/private/schedules/nightly.json");
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, JSON.stringify({ ...stored, last: earlier }));
  expect(await last()).toEqual(earlier);
  await project.ok(["schedule", "fire", "nightly"], WITH_KEY);
  await eventually(openNights).toEqual([]);
  const { runId, outcome } = await last();
  expect(outcome).toBe("regressed");
  await expectEarlyStop(project, model, runId);
});
