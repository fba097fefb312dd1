import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { processesMentioning, uniqueSleep } from "../../support/processes.ts";
import { createProject } from "../../support/project.ts";
import { createRepository } from "../../support/repository.ts";
import { ONCE_SUITE, tinyAgent } from "../../support/tiny-agent.ts";

/** The usual flags, and `more`, which may give one of them another value. */
function flagsWith(more: string[]) {
  const usual = { "--mode": "scripted", "--build": "sh build.sh" };
  const kept = Object.entries(usual).filter(([flag]) => !more.includes(flag));
  return ["--suite", "once.yaml", "--agent", "upstream/agent.yaml", ...kept.flat(), ...more];
}

/** Each letter is a commit: `g` is good, `b` is bad, `r` is bad and renames the agent, `s` has a syntax error, and `x` does not build. */
function history(letters: string) {
  const project = createProject({
    "once.yaml": ONCE_SUITE,
    "never.yaml": { ...ONCE_SUITE, id: "never", checks: [{ type: "command", run: "false" }] },
  });
  const { dir, git } = createRepository(project);
  const commits = [...letters].map((letter, at) => {
    const files = tinyAgent("upstream", { runsTwice: "br".includes(letter), at });
    if (letter === "r") files["upstream/agent.yaml"].id = "renamed";
    if (letter === "s") files["upstream/main.mjs"] += ")";
    project.write({
      ...files,
      "upstream/build.sh": letter === "x" ? "echo no compiler; exit 1" : "true",
    });
    git("add", ".");
    git("commit", "--quiet", "--message", `Step ${at}`);
    return git("rev-parse", "HEAD");
  });
  const bisect = (...more: string[]) =>
    project.cli(["bisect", "--json", ...flagsWith(more)], { env: { TMPDIR: project.home } });
  return { project, dir, git, commits, bisect };
}

test("it finds the first bad commit past one that does not build, though it renames the agent, and leaves the checkout and the runs alone", async () => {
  const { project, dir, git, commits, bisect } = history("ggxgrb");
  project.write({ "upstream/settings.json": "uncommitted", "upstream/new.txt": "untracked" });
  const state = () => [
    git("status", "--porcelain", "--branch"),
    git("for-each-ref"),
    git("reflog"),
    readdirSync(join(dir, ".git")),
  ];
  const before = state();
  const { code, stdout, stderr } = await bisect("--good", commits[0], "--suite", "never.yaml");
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ firstBad: commits[4], sessions: ["001-once-tiny"] });
  expect(stderr).toMatch(/skip .* Step 2\n.*does not build.*no compiler/s);
  expect(state()).toEqual(before);
  expect(readdirSync(project.home)).toEqual([]);
  expect((await project.cli(["status"])).stdout).toContain("No runs yet");
});

test("it skips commits that fail otherwise than the bad one", async () => {
  const { commits, bisect } = history("gssssgbb");
  const { code, stdout, stderr } = await bisect("--good", commits[0]);
  expect([code, JSON.parse(stdout).firstBad], stderr).toEqual([0, commits[6]]);
  expect(stderr).toMatch(/skip .*\n.*fails otherwise/);
});

test.for(["SIGTERM", "SIGKILL"])("%s ends the build with all that it started", async (signal) => {
  const { project, commits } = history("gb");
  const sleep = uniqueSleep();
  project.write({ "slow.sh": `${sleep} & ${sleep}; true` });
  const build = ["--build", `sh ${project.dir}/slow.sh; true`];
  const { child, done } = project.start(["bisect", "--good", commits[0], ...flagsWith(build)], {
    env: { TMPDIR: project.home },
  });
  const sleeping = () => processesMentioning(sleep).length;
  await expect.poll(sleeping, { timeout: 60_000 }).toBe(2);
  child.kill(signal);
  await done;
  await expect.poll(sleeping, { timeout: 10_000 }).toBe(0);
  if (signal === "SIGTERM") expect(readdirSync(project.home)).toEqual([]);
});

test("it names no commit when skipped ones hide it, or when the ends are not as the user says", async () => {
  const { commits, bisect } = history("gxbb");
  const hidden = await bisect("--good", commits[0]);
  expect([hidden.code, JSON.parse(hidden.stdout)]).toMatchObject([
    1,
    { firstBad: null, suspects: [commits[2], commits[1]] },
  ]);
  for (const [flags, message] of [
    [["--good", commits[2]], "passes at the good one"],
    [["--good", "v1", "--bad", commits[0]], "Nothing fails at the bad commit"],
    [["--good", "HEAD", "--bad", "HEAD~1"], "does not come before"],
    [["--good", "nowhere"], "has no commit nowhere"],
    [["--good", "v1", "--mode", "live"], "same replies at every commit"],
  ]) {
    expect(await bisect(...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }
});
