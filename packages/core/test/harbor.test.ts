import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { harborTask } from "../../../test/support/harbor.ts";
import { createProject } from "../../../test/support/project.ts";
import type { HarborTask } from "../src/domain/harbor-task.ts";
import { testsOf } from "../src/harbor/files.ts";
import { loadHarborTask, withoutCanary } from "../src/harbor/load.ts";
import { flawOf } from "../src/harbor/proof.ts";
import { mainReward, readRewards } from "../src/harbor/rewards.ts";
import { filledIn, lackingVariables } from "../src/harbor/variables.ts";
import { CORE_ONLY } from "../src/plugins/plugins.ts";
import { findSuites } from "../src/suite/catalog.ts";

function load(files: Record<string, string | Buffer>) {
  return loadHarborTask(join(createProject(harborTask("one", files)).dir, "one"));
}

function rewardsIn(files: Record<string, string>) {
  return readRewards({ exists: (name) => name in files, readText: (name) => files[name] });
}

test("steps take the task's settings where Harbor's do", () => {
  const { harbor, turns, network } = load({
    "task.toml": `
      agent = { timeout_sec = 90.5, user = 1000 }
      verifier = { timeout_sec = 5, user = "judge", env = { A = "1", B = "1" } }
      environment = { memory = "2G", allow_internet = false, unheard_of = true }
      [[steps]]
      name = "a"
      min_reward = 0.5
      [[steps]]
      name = "b"
      agent.timeout_sec = 7
      verifier.env.B = "2"`,
    "steps/a/instruction.md": "First.",
    "steps/b/instruction.md": "Second.",
  });
  expect(turns.map(({ prompt }) => prompt)).toEqual(["First.", "Second."]);
  expect(network).toBe("none");
  expect(harbor).toMatchObject({
    user: "1000",
    memoryMb: 2048,
    steps: [
      { timeoutMs: 90_500, minRewards: { reward: 0.5 }, verifier: { timeoutMs: 600_000 } },
      { timeoutMs: 7000, verifier: { user: "judge", env: { A: "1", B: "2" } } },
    ],
  });
});

test("a task reads alike with a BOM and CRLF, and loses only the canaries at its top", () => {
  const texts = {
    "task.toml": "[agent]\ntimeout_sec = 5\n",
    "instruction.md": "<!-- Canary 1 -->\n# a canary\n\nFeed it.\n# canary\n",
  };
  const saved = Object.entries(texts).map(([name, text]) => [
    name,
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
  ]);
  const [clean, odd] = [load(texts), load(Object.fromEntries(saved))];
  expect(clean.turns[0].prompt).toBe("Feed it.\n# canary\n");
  expect([odd.turns, odd.harbor]).toEqual([clean.turns, clean.harbor]);
  expect(withoutCanary("A canary sings.")).toBe("A canary sings.");
});

test("in a folder, a task that is unsupported or malformed is named, and alone a malformed one is refused", () => {
  const { dir } = createProject({
    ...harborTask("compose", { "environment/docker-compose.yaml": "services: {}" }),
    ...harborTask("gpu", { "task.toml": "environment.gpus = 1" }),
    ...harborTask("sound"),
    ...harborTask("typo", { "task.toml": "\n[agent" }),
  });
  expect(findSuites(dir, CORE_ONLY).map(({ id, unsupported }) => [id, unsupported])).toEqual([
    ["compose", "it needs Docker Compose"],
    ["gpu", "it needs a GPU"],
    ["sound", undefined],
    ["typo", expect.stringContaining("task.toml:2:")],
  ]);
  expect(() => findSuites(join(dir, "typo"), CORE_ONLY)).toThrow("task.toml:2:");
});

test.each(["steps/a/instruction.md", "steps/a/workdir"])(
  "a link at %s is not followed out of the task",
  (name) => {
    const { dir } = createProject({
      ...harborTask("one", { "task.toml": '[[steps]]\nname = "a"' }),
      "private/note": "mine",
    });
    mkdirSync(join(dir, "one/steps/a"), { recursive: true });
    symlinkSync(
      join(dir, name.endsWith(".md") ? "private/note" : "private"),
      join(dir, "one", name),
    );
    expect(() => loadHarborTask(join(dir, "one"))).toThrow("leads out of its task");
  },
);

test("a step's tests replace a link that stands in their way", () => {
  const task = load({}).harbor as HarborTask;
  const file = { base64: "", executable: false };
  const tests = { up: { ...file, link: "." }, kept: file };
  const merged = testsOf({ ...task, tests }, { ...task.steps[0], tests: { "up/x": file } });
  expect(Object.keys(merged)).toEqual(["kept", "up/x"]);
});

test("a variable of the host is read only if the user gave it", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Harbor's own notation.
  const env = { A: "${KEY}", B: "${PATH:-none}", C: "a ${KEY}", D: "${constructor:-}" };
  const task = { ...(load({}).harbor as HarborTask), env };
  expect([lackingVariables(task, []), lackingVariables(task, ["KEY"])]).toEqual([["KEY"], []]);
  expect(filledIn(env, { KEY: "k" })).toEqual({ A: "k", B: "none", C: env.C, D: "" });
});

test("of several rewards, those that min_reward names outrank the others", () => {
  const rewards = { core: 1, strict: 0.5, verbosity: 0 };
  const minRewards = { core: 0, strict: 0 };
  expect(mainReward({ minRewards }, { ...rewards, verbosity: 9 })).toBe(0.5);
  expect(mainReward({ minRewards }, { ...rewards, reward: 0.25 })).toBe(0.25);
  expect(mainReward({ minRewards }, { core: 1 })).toBe(0);
  expect(mainReward({}, { a: 1, b: 0 })).toBe(0.5);
});

test("any number is read back as a reward, and JSON outranks text", () => {
  const number = fc.double({ noNaN: true, min: -1e100, max: 1e100 }).map((value) => value + 0);
  const readsBack = fc.property(number, (reward) => {
    expect(rewardsIn({ "reward.txt": ` ${reward}\r\n` })).toEqual({ rewards: { reward } });
    const both = { "reward.txt": "7", "reward.json": JSON.stringify({ speed: reward }) };
    expect(rewardsIn(both)).toEqual({ rewards: { speed: reward } });
  });
  fc.assert(readsBack, { seed: 1 });
});

test.each([
  {},
  ...["", "nan", "inf", "0x1", "1e999", "1.7e308", "1\n1"].map((text) => ({ "reward.txt": text })),
  ...["", "1", "{}", '{"a":"1"}', '{"a":null}'].map((text) => ({
    "reward.json": text,
    "reward.txt": "1",
  })),
])("%j is an error, and no zero", (files) => {
  expect(rewardsIn(files)).toHaveProperty("problem");
});

test.each([
  [[1, 1], [0], undefined],
  [[1, 0.9], [1, 0], undefined],
  [undefined, [0, 0], undefined],
  [[0, 0], [0, 0], "broken"],
  [[0.5, 0.5], [0.5, 0.5], "broken"],
  [[1, 0], [0, 0], "broken"],
  [[1, 1], [1, 1], "lenient"],
  [undefined, [1, 1], "lenient"],
])("a solution with %j beside an idle agent with %j: %s", (solved, idle, kind) => {
  const task = load({}).harbor as HarborTask;
  expect(flawOf(task, { rewards: idle }, solved && { rewards: solved })?.kind).toBe(kind);
});
