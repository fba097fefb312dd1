import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plugins } from "../../../test/support/plugins.ts";
import { createProject } from "../../../test/support/project.ts";
import { createRepository } from "../../../test/support/repository.ts";
import type { RunRequest } from "../../core/src/run/options/request.ts";
import { planRun } from "../../core/src/run/planning/plan.ts";
import { neutralModelName } from "../src/adapters/dhelix.ts";
import { agentCatalog } from "../src/catalog.ts";
import { checkoutVersion } from "../src/launch/checkout.ts";

const PI = "lib/node_modules/@earendil-works/pi-coding-agent";

/** A machine whose PATH holds pi and amp, which leave a mark if they are ever run. */
function machine(version = "1.2.3") {
  const project = createProject({
    [`${PI}/package.json`]: { name: "@earendil-works/pi-coding-agent", version },
  });
  const bin = join(project.dir, "bin");
  mkdirSync(bin);
  for (const [name, file] of Object.entries({ pi: `${PI}/cli.js`, amp: "versions/4.5.6" })) {
    project.write({ [file]: `#!/bin/sh\n: > ${project.dir}/ran\n` });
    chmodSync(join(project.dir, file), 0o755);
    symlinkSync(join(project.dir, file), join(bin, name));
  }
  const search = { env: { ...project.env, PATH: bin }, cwd: project.dir };
  const plan = (request: RunRequest, env = {}) =>
    planRun(
      { mode: "scripted", sandbox: "off", ...request },
      { ...search, catalog: agentCatalog, plugins, env: { ...search.env, ...env } },
    );
  return { project, search, plan };
}

test("a lone executable's version covers its last byte, and an older run's still finds it", async () => {
  const { project, search } = machine();
  const installed = async (end: string) => {
    project.write({ "versions/4.5.6": `#!/bin/sh\n${"#".repeat(1_100_000)}${end}` });
    return (await agentCatalog.find("amp", search)).found[0];
  };
  const first = await installed("a");
  const second = await installed("b");
  expect(second.version).not.toBe(first.version);
  expect((await agentCatalog.relocate(first, search))?.version).toBe(second.version);
  const older = { ...second, version: second.version.slice(0, -9) };
  expect((await agentCatalog.relocate(older, search))?.version).toBe(older.version);
});

test("agents and their versions are found without running them", async () => {
  const { project, search } = machine();
  const { found, missing } = await agentCatalog.find("all", {
    ...search,
    credentials: ["AMP_API_KEY"],
  });
  expect(found.slice(1)).toMatchObject([
    { id: "pi", version: "1.2.3", readable: [join(project.dir, "lib/node_modules")] },
    {
      id: "amp",
      version: expect.stringMatching(/^4\.5\.6\+file-/),
      readable: [join(project.dir, "versions/4.5.6")],
    },
  ]);
  expect(missing).toContain("claude");
  expect(existsSync(join(project.dir, "ran"))).toBe(false);
});

test("another machine reports its own version of a harness", async () => {
  const [install] = (await agentCatalog.find("pi-chat", machine().search)).found;
  const elsewhere = { ...install, location: "/absent" };
  expect(await agentCatalog.relocate(elsewhere, machine("2.0.0").search)).toMatchObject({
    id: "pi-chat",
    version: "2.0.0",
  });
  expect(await agentCatalog.relocate(elsewhere, { env: {}, cwd: "/" })).toBeUndefined();
});

test("a checkout's version follows edits and new sources, but not recordings", async () => {
  const project = createProject();
  const { dir, head } = createRepository(project);
  const versions = [];
  for (const files of [
    {},
    { "recordings/a.json": "1" },
    { "src/a.js": "1" },
    { "src/new.js": "1" },
    { "src/new.js": "2" },
  ]) {
    project.write(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`upstream/${path}`, text])),
    );
    versions.push(await checkoutVersion(dir));
  }
  expect(versions.slice(0, 2)).toEqual(Array(2).fill(`unknown+${head.slice(0, 7)}`));
  expect(new Set(versions).size).toBe(4);
});

test("names that would take dhelix past the gateway are replaced", () => {
  expect(["claude-opus-4", "gpt-5.1-codex", "qwen3"].map(neutralModelName)).toEqual([
    "gpt-4.1",
    "gpt-4.1",
    "qwen3",
  ]);
});

const probes = ["tool-use"];
test.each<[RunRequest, string, object?]>([
  [{ probes, harnesses: ["pi"] }, "pi-responses"],
  [{ probes, harnesses: ["claude-messages"] }, "The claude agent was not found."],
  [{ probes, agents: ["pi"], agentPath: "absent" }, "There is no executable pi at absent."],
  [
    { probes, agents: ["reference"], agentPath: "bin/pi" },
    "--agent-path does not apply to reference.",
  ],
  [{ probes, agents: ["pi"] }, 'E2E_TIMEOUT is "soon"', { E2E_TIMEOUT: "soon" }],
  [{ probes, agents: ["amp"] }, "cannot be scripted, recorded or replayed"],
  [
    { probes, agents: ["amp"], mode: "live" },
    "--agent-env AMP_API_KEY",
    { AMP_API_KEY: "not-named" },
  ],
  [
    { probes, agents: ["amp"], mode: "live", agentEnv: ["AMP_API_KEY"] },
    "AMP_API_KEY, which is not set",
  ],
  [{ probes, agents: ["pi"], agentEnv: ["OPENAI_API_KEY"] }, "no selected agent takes"],
  [
    { stacks: ["context-retention"], agents: ["pi"] },
    "is not a built-in stack.\nSelect it with --suite,",
  ],
  [{ task: "List.", agents: ["pi"] }, "has no script.\nUse --mode live."],
  [
    { probes, agents: ["pi"], mode: "live", apiKeyEnv: "gsk_0123456789abcdefghijk" },
    "the variable named by --api-key-env",
  ],
  [{ task: " ", agents: ["pi"] }, "The task is empty."],
  [{ task: "architecture-doc", agents: ["pi"] }, "needs a repository"],
  [{ repo: "lib", agents: ["pi"] }, "There is no git repository at lib."],
])("%j is refused with: %s", async (request, message, env) => {
  await expect(machine().plan(request, env)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(message),
  });
});

function withAgentFile(fields: object) {
  const { project, plan } = machine();
  project.write({ "my agent/main.js": "", "my agent/agent.yaml": { id: "own", ...fields } });
  return { project, planned: plan({ probes, agents: [join(project.dir, "my agent/agent.yaml")] }) };
}

test.each([
  [
    { command: [process.execPath, "--no-warnings", "./main.js", "{prompt}"] },
    'Write it as "{dir}/main.js".',
  ],
  [{ command: "node main.js {prompt}" }, "Write it like [one, two]"],
  [{ command: [] }, "command must have at least 1 item."],
  [
    { command: [process.execPath, "{prompt}"], readable: ["~/absent-folder"] },
    `needs ${homedir()}/absent-folder`,
  ],
])("the agent file %j is refused with: %s", async (fields, message) => {
  await expect(withAgentFile(fields).planned).rejects.toThrow(message);
});

test("{dir} is filled in a prepare command that is a shell line", async () => {
  const { project, planned } = withAgentFile({
    command: [process.execPath, "{prompt}"],
    prepare: "echo ok > {dir}/made",
  });
  await planned;
  expect(project.read("my agent/made")).toBe("ok\n");
});
