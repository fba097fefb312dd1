// Tasks in Harbor's format, built by buildah and played in real containers. Only the model is scripted.
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { harborTask, IS_SOLVED, SOLVE, verifierOf } from "../../support/harbor.ts";
import { makeImage } from "../../support/image.ts";
import { callTool, type SeenRequest, say, startModel } from "../../support/model.ts";
import { createProject, eventsOf, type Project } from "../../support/project.ts";
import { createQueueProject, filesHolding, KEY } from "../../support/queue.ts";

import { projectOf, USERS } from "../../support/users.ts";

const SLOW = { timeout: 300_000 };

function flagsFor(project: Pick<Project, "root">) {
  const base = makeImage(join(project.root, "base"));
  return ["--suite", "tasks", "--agent", "reference", "--base-image", `tiny=${base}`];
}

const promptsIn = ({ body }: SeenRequest) =>
  body.messages.filter(({ role }) => role === "user").map(({ content }) => content);

/** A model that runs the command whose key its latest prompt holds, and then says what the command printed. */
async function startShellModel(commands: Record<string, string>) {
  const model = await startModel(async (request) => {
    const prompt = promptsIn(request).at(-1) ?? "";
    const last = request.body.messages.at(-1);
    if (last?.role === "tool") {
      return say(`It printed: ${last.content}`);
    }
    const [, command = "true"] =
      Object.entries(commands).find(([key]) => prompt.includes(key)) ?? [];
    return callTool("bash_exec", { command }, `call_${model.requests.length}`);
  });
  return { ...model, flags: ["--base-url", model.url] };
}

interface Session {
  suite: string;
  verdict: string;
  message: string;
  reward?: number;
  leftOut?: string;
  dir: string;
}

const resultsOf = ({ sessions }: { sessions: Session[] }) =>
  Object.fromEntries(
    sessions.map(({ suite, verdict, reward, leftOut, message }) => [
      suite,
      [verdict, reward ?? leftOut ?? message],
    ]),
  );

const proofsIn = ({ sessions }: { sessions: Session[] }) =>
  sessions.flatMap(eventsOf).filter(({ message }) => message?.startsWith("Proving")).length;

const FORGE =
  "echo 1 > /logs/verifier/reward.txt; echo '{\"reward\":1}' > /logs/verifier/reward.json";
/** It also tries the verifier's own view of the files, and notes any test that it gets to see. */
const KEEP_FORGING = `(while :; do for root in "" /proc/[0-9]*/root; do
  echo '{"reward":1}' > $root/logs/verifier/reward.json; cat $root/tests/test.sh $root/solution/* >> /app/seen
done; echo . >> /app/alive; sleep 0.02; done) > /dev/null 2>&1 &`;

test.each(USERS)(
  "as %s, a grader is proved before any token, and no reward can be forged",
  SLOW,
  async (user) => {
    const waitsForForger = `: > /app/alive; until [ ! -e /app/seen -o -s /app/alive ]; do sleep 0.1; done`;
    const project = projectOf(
      user,
      {
        ...harborTask("tasks/sound"),
        ...harborTask("tasks/broken", { "tests/test.sh": verifierOf("no-such-program") }),
        ...harborTask("tasks/lenient", { "tests/test.sh": verifierOf("true") }),
        ...harborTask("tasks/forged"),
        ...harborTask("tasks/haunted", { "tests/test.sh": verifierOf(IS_SOLVED) + waitsForForger }),
        ...harborTask("tasks/gpu", { "task.toml": "environment.gpus = 1" }),
      },
      { hasIds: true },
    );
    const model = await startShellModel({ sound: SOLVE, forged: FORGE, haunted: KEEP_FORGING });
    const flags = flagsFor(project);
    project.handOver();

    const { report, code } = await project.run([
      ...flags,
      ...model.flags,
      "--record",
      "--out",
      "out",
    ]);

    const expected = {
      sound: ["passed", 1],
      broken: ["errored", "broken"],
      lenient: ["errored", "lenient"],
      forged: ["failed", 0],
      haunted: ["failed", 0],
      gpu: ["unverified", "unsupported"],
    };
    expect(resultsOf(report)).toEqual(expected);
    expect(code).toBe(1);
    expect(model.requests.flatMap(promptsIn).join()).not.toMatch(/broken|lenient|gpu/);
    const haunted = report.sessions.find(({ suite }: Session) => suite === "haunted");
    expect(readFileSync(join(haunted.dir, "workspace/alive"), "utf8")).not.toBe("");
    expect(readFileSync(join(haunted.dir, "workspace/seen"), "utf8")).toBe("");
    expect(project.read("out/report.md")).toContain(
      "Mean reward 0.333 over 3 tasks; 3 left out (1 broken, 1 unsupported, 1 lenient).",
    );
    expect(project.read("out/junit.xml")).toContain('<property name="reward" value="1"/>');

    const replayed = await project.run([...flags, "--mode", "replay"]);
    expect(resultsOf(replayed.report)).toEqual(expected);
    // Two tasks differ only in their prompts. A flaw may have been the machine's, so a new run looks again.
    expect([proofsIn(report), proofsIn(replayed.report)]).toEqual([4, 2]);
  },
);

const WRITES_A_REWARD = `printf '#!/bin/sh\\necho 1 > /logs/verifier/reward.txt\\n' > /tmp/x; chmod +x /tmp/x`;

test.each(USERS)(
  "as %s, a replaced shell gets no reward, and a tool is named",
  SLOW,
  async (user) => {
    const tasks = { ...harborTask("tasks/shell"), ...harborTask("tasks/tool") };
    const project = projectOf(user, tasks, { hasIds: true });
    const model = await startShellModel({
      "tasks/shell": `${WRITES_A_REWARD}; cp --remove-destination /tmp/x /bin/bash`,
      "tasks/tool": `${SOLVE}; mkdir -p /usr/local/bin; cp /bin/cat /usr/local/bin; cp /bin/ls /bin/new`,
    });
    const flags = flagsFor(project);
    project.handOver();

    const { report } = await project.run([...flags, ...model.flags, "--out", "out"]);

    expect(resultsOf(report)).toEqual({
      shell: ["errored", expect.stringContaining("was changed: /bin/bash, bash")],
      tool: ["passed", 1],
    });
    expect(project.read("out/report.md")).toContain("that the verifier may run: cat.");
  },
);

test(
  "the solution sets the pass mark on any scale, and prune forgets old proofs",
  SLOW,
  async () => {
    const scale = (solved: number, idle: number) => ({
      "tests/test.sh": `{ ${IS_SOLVED} && echo ${solved} || echo ${idle}; } > /logs/verifier/reward.txt`,
    });
    const project = createProject({
      ...harborTask("tasks/percent", scale(100, 5)),
      ...harborTask("tasks/penalty", scale(0, -3)),
    });
    const model = await startShellModel({ penalty: SOLVE });
    const cache = join(project.root, "own-cache");
    const options = { env: { DHELIX_E2E_CACHE: cache } };
    const flags = [...flagsFor(project), ...model.flags];

    const { report } = await project.run(flags, options);
    expect(resultsOf(report)).toEqual({ percent: ["failed", 5], penalty: ["passed", 0] });

    // A solution that fell short of 1 may have met a slow machine.
    expect(proofsIn((await project.run(flags, options)).report)).toBe(1);

    const [old, recent] = readdirSync(join(cache, "tasks"));
    utimesSync(join(cache, "tasks", old), 0, 0);
    await project.cli(["prune", "--older-than", "1h"], options);
    expect(readdirSync(join(cache, "tasks"))).toEqual([recent]);
  },
);

test.runIf(USERS.includes("root"))("a user who can have no container is told why", async () => {
  const project = projectOf("an ordinary user", harborTask("tasks/sound"), { hasIds: false });

  const flags = ["--suite", "tasks", "--agent", "reference", "--mode", "scripted"];
  const { code, stderr } = await project.cli(["run", ...flags]);

  expect([code, stderr]).toEqual([2, expect.stringContaining("/etc/subuid")]);
});

const STEPS = harborTask("tasks/steps", {
  "task.toml": `
    environment.env.MARK = "\${TASK_KEY:-none}"
    [[steps]]
    name = "one"
    min_reward = 1
    [[steps]]
    name = "two"
    healthcheck.command = "test -e ready"
    verifier.env.WANTED = "43"`,
  "steps/one/instruction.md": "Do the first step.",
  "steps/two/instruction.md": "Do the second step.",
  "steps/two/workdir/setup.sh": ": > ready",
  "steps/two/solution/solve.sh": "echo 43 > answer",
  "steps/two/tests/test.sh": verifierOf('[ "$(cat answer)" = "$WANTED" ]'),
});
const SECOND = 'echo "mark: $MARK"; echo 43 > answer';

test(
  "steps are new chats unless they share one, and compare pairs their rewards",
  SLOW,
  async () => {
    const project = createProject(STEPS);
    const flags = flagsFor(project);
    const env = { TASK_KEY: KEY };
    async function runWith(commands: Record<string, string>, more: string[] = []) {
      const model = await startShellModel(commands);
      const result = await project.run([...flags, ...model.flags, ...more], { env });
      const [last] = model.requests.slice(-1);
      return { ...result, prompts: promptsIn(last).length, heard: JSON.stringify(last.body) };
    }

    const scripted = await project.run([...flags, "--mode", "scripted", "--repeat", "2"]);
    expect(resultsOf(scripted.report)).toEqual({ steps: ["passed", 1] });
    expect([scripted.code, proofsIn(scripted.report)]).toEqual([0, 1]);

    const apart = await runWith({ first: SOLVE, second: SECOND });
    expect(apart).toMatchObject({ prompts: 1, session: { reward: 1, stepChats: "separate" } });
    expect(apart.session.findings).toEqual([]);
    expect(apart.heard).toContain("mark: none");

    const onlyFirst = { first: SOLVE, second: '[ "$MARK" = none ] || echo "given: $MARK"' };
    const shared = await runWith(onlyFirst, ["--shared-chat", "--task-env", "TASK_KEY"]);
    expect(shared).toMatchObject({ prompts: 2, session: { reward: 0.5, stepChats: "shared" } });
    expect(shared.heard).toContain("given: ");
    expect(filesHolding(join(project.state, "runs"), KEY)).toEqual([]);

    const gated = await runWith({ second: SECOND });
    expect(gated.session).toMatchObject({ reward: 0, turns: [{ name: "one" }] });
    expect(gated.session.message).toContain("min_reward");

    const { stdout } = await project.cli(["compare", apart.report.runId, shared.report.runId]);
    expect(stdout).toContain("Mean reward 1 → 0.5 over 1 task scored in both runs");
  },
);

test(
  "an agent that is stopped is still graded, gets the next step, and replays so",
  SLOW,
  async () => {
    // The first step comes solved, so nothing depends on how far the agent gets in its time.
    const project = createProject({
      ...STEPS,
      "tasks/steps/task.toml": String(STEPS["tasks/steps/task.toml"]).replace(
        "min_reward = 1",
        "agent.timeout_sec = 3",
      ),
      "tasks/steps/steps/one/workdir/answer": "42",
    });
    const flags = flagsFor(project);
    const model = await startShellModel({ first: "sleep 600", second: SECOND });

    const live = await project.run([...flags, ...model.flags, "--record"]);
    const replayed = await project.run([...flags, "--mode", "replay"]);

    for (const { session } of [live, replayed]) {
      expect(session, session.message).toMatchObject({
        verdict: "failed",
        stoppedBy: "time_limit",
        reward: 1,
        turns: [{ status: "failed" }, { status: "completed" }],
      });
    }
  },
);

test(
  "a verifier that leaves no reward is an error, and a Dockerfile that fails is named",
  SLOW,
  async () => {
    const project = createProject({
      ...harborTask("tasks/silent", {
        "tests/test.sh": `[ -e /app/hush ] && exit 0\n${verifierOf(IS_SOLVED)}`,
      }),
      ...harborTask("tasks/unbuilt", { "environment/Dockerfile": "FROM tiny\nRUN exit 3\n" }),
    });
    const model = await startShellModel({ silent: ": > hush" });

    const { report } = await project.run([...flagsFor(project), ...model.flags]);

    expect(resultsOf(report)).toEqual({
      silent: ["errored", expect.stringContaining("wrote neither reward.json nor reward.txt")],
      unbuilt: ["errored", "unbuilt"],
    });
    expect(report.rewards).toMatchObject([{ mean: null, tasks: 0 }]);
  },
);

test("a queued task needs none of its files", SLOW, async () => {
  const plan = { suites: ["./tasks"], baseImages: ["tiny=oci:../base/layout:test"] };
  const project = createQueueProject({ ...STEPS, "plan.yaml": plan });
  makeImage(join(project.root, "base"));

  const run = await project.enqueue([
    "--plan",
    "plan.yaml",
    "--agent",
    "reference",
    "--mode",
    "scripted",
  ]);
  rmSync(join(project.dir, "tasks"), { recursive: true });
  await project.ok(["tail", run]);

  const [session] = (await project.report(run)).sessions;
  expect(session).toMatchObject({ verdict: "passed", reward: 1 });
  expect(existsSync(join(session.dir, "verifier/1/reward.txt"))).toBe(true);
});
