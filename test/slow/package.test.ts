// Installs the package as users do, outside the checkout, and replays its recordings.

import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { removeTree } from "../../packages/sandbox/src/workspace/remove.ts";
import { createProject, REPO } from "../support/project.ts";

const TIMEOUT = 600_000;
const JEST = "jest@30.5.2";
const root = mkdtempSync(join(tmpdir(), "e2e-package-"));
const repository = join(root, "repository");
const sources: Record<string, string> = { "a git URL": `git+file://${repository}` };
let npmStartOutput = "";

// What the surrounding npm script exported would steer the nested npm.
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_|^INIT_CWD$/.test(name)),
);
const exec = (cwd: string, [file, ...args]: string[], env = {}) =>
  promisify(execFile)(file, args, {
    cwd,
    env: { ...userEnv, npm_config_prefer_offline: "true", ...env },
    maxBuffer: 1e8,
  });

beforeAll(async () => {
  const { stdout } = await exec(REPO, [
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ]);
  const files = stdout.split("\0").filter((path) => path && existsSync(join(REPO, path)));
  for (const path of files) cpSync(join(REPO, path), join(repository, path));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const args of [["init"], ["add", "-A"], [...identity, "commit", "-m", "Snapshot"]]) {
    await exec(repository, ["git", ...args]);
  }

  // Packed here and not in a test, so that each test can be run alone.
  await exec(root, ["git", "clone", repository, "clone"]);
  const clone = join(root, "clone");
  const started = await exec(clone, ["npm", "start"], { DHELIX_E2E_HOME: join(root, "state") });
  npmStartOutput = started.stdout;
  await exec(clone, ["npm", "pack", "--pack-destination", root]);
  sources["a tarball"] = join(root, readdirSync(root).find((name) => name.endsWith(".tgz")) ?? "");
}, TIMEOUT);

afterAll(() => removeTree(root), TIMEOUT);

test("in a fresh clone, npm start replays node-cli and prints its report", () => {
  expect(npmStartOutput).toMatch(/node-cli.*passed|passed.*node-cli/i);
});

test.each([
  ["a tarball", "locally"],
  ["a tarball", "globally"],
  ["a git URL", "locally"],
  ["a git URL", "globally"],
])(
  "installed from %s %s, it replays the shipped recordings",
  { timeout: TIMEOUT },
  async (source, how) => {
    const project = createProject();
    const prefix = join(project.root, "prefix");
    mkdirSync(prefix);
    writeFileSync(join(project.dir, "package.json"), '{ "name": "user", "private": true }');
    const global = how === "globally";
    await exec(project.dir, ["npm", "install", ...(global ? ["-g"] : []), sources[source]], {
      npm_config_prefix: prefix,
    });

    const bin = global
      ? join(prefix, "bin", "dhelix-e2e")
      : join(project.dir, "node_modules", ".bin", "dhelix-e2e");
    const cli = async (...args: string[]) =>
      JSON.parse(
        (
          await promisify(execFile)(bin, [...args, "--json"], {
            cwd: project.dir,
            env: project.env,
          })
        ).stdout,
      );
    const { cassettes } = await cli("list");
    const suites = cassettes.filter(({ model }) => model === "scripted").map(({ suite }) => suite);
    expect(suites).toEqual(expect.arrayContaining(["context-retention", "node-cli"]));
    const report = await cli(
      "run",
      "--suite",
      suites.join(),
      "--agent",
      "reference",
      "--mode",
      "replay",
    );
    expect(report.sessions.map(({ verdict }) => verdict)).toEqual(suites.map(() => "passed"));
  },
);

const USER_TEST = `import { type CustomCheck, InputError, type Report, run, type SessionEvent } from "dhelix-e2e";
import { withCassette } from "dhelix-e2e/nock";
import { expect, test } from "vitest";

export const check: CustomCheck<{ most: number }> = ({ options, turns }) => ({ passed: turns.length <= options.most });
export const counted = (): Promise<number> => withCassette("a.json", () => 1);

test("replays", async () => {
  const events: SessionEvent[] = [];
  const report: Report = await run({ scenarios: ["context-retention"], agents: ["reference"], mode: "replay", onEvent: (event) => events.push(event) });
  // @ts-expect-error A verdict is one of a few words.
  expect(report.sessions[0]?.verdict === "fine").toBe(false);
  expect([report.verdict, events.at(-1)?.type]).toEqual(["passed", "session_end"]);
  // @ts-expect-error So is a mode.
  await expect(run({ mode: "again" })).rejects.toThrow(InputError);
}, 60_000);
`;

const SESSION_TEST = `import { run } from "dhelix-e2e";
import { matchers, openSession } from "dhelix-e2e/test";
import { expect, test } from "vitest";

expect.extend(matchers);

test("drives", async () => {
  await using session = await openSession({ agent: "reference", files: { "a.txt": "old" } });
  const turn = await session.send("Write.", { steps: [{ write: { path: "b.txt", content: "new" } }, { say: "Done." }] });
  expect(turn).toHaveChangedFile("b.txt", "created");
  await session.check({ type: "file_contains", path: "b.txt", substring: "new" });
  // @ts-expect-error A check has the fields of its type.
  await expect(session.check({ type: "file_exists", substring: "new" })).rejects.toThrow("substring");
  // @ts-expect-error A step has a known verb.
  await expect(session.send("Go.", { steps: [{ shout: "Done." }] })).rejects.toThrow("shout");
  // @ts-expect-error The matchers are typed too.
  expect(() => expect(turn).not.toHaveChangedFile("b.txt", "renamed")).toThrow("renamed");
  const turns = [{ prompt: "Hello.", steps: [{ say: "Hello." }] }];
  expect(await run({ suites: [{ id: "mine", turns, checks: [{ type: "reply_given" }] }], agents: ["reference"], mode: "scripted" })).toHavePassed();
}, 60_000);
`;

const JEST_TEST = `const { matchers, openSession, startModel } = require("dhelix-e2e/test");

expect.extend(matchers);

test("drives, under fake timers", async () => {
  jest.useFakeTimers();
  const session = await openSession({ agent: "reference" });
  const turn = await session.send("Write.", { steps: [{ run: "touch a" }, { say: "Done." }] });
  expect(turn.changes).toStrictEqual([{ path: "a", change: "created" }]);
  expect(await session.close()).toHavePassed();
  jest.useRealTimers();
}, 60_000);

test("starts a model", async () => {
  const model = await startModel({ steps: [{ say: "Hello." }] });
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hi." }] });
  const headers = { "content-type": "application/json" };
  const reply = await fetch(model.url + "/chat/completions", { method: "POST", headers, body });
  expect((await reply.json()).choices[0].message.content).toBe("Hello.");
  await model.close();
}, 60_000);
`;

test("another project type-checks against the tarball, and runs its tests in Vitest and Jest", {
  timeout: TIMEOUT,
}, async () => {
  const { devDependencies } = JSON.parse(readFileSync(join(REPO, "package.json"), "utf8"));
  const compilerOptions = { strict: true, module: "nodenext", noEmit: true, types: [] };
  const project = createProject({
    "package.json": { name: "user", private: true, type: "module" },
    "agent.test.ts": USER_TEST,
    "session.test.ts": SESSION_TEST,
    "jest/session.cjs": JEST_TEST,
    "tsconfig.json": { compilerOptions: { ...compilerOptions, skipLibCheck: true } },
    // Our declarations themselves must be sound, and need no other package's.
    "declarations.json": {
      compilerOptions,
      files: ["index", "nock", "test"].map((name) => `node_modules/dhelix-e2e/dist/${name}.d.ts`),
    },
  });
  const tools = ["typescript", "vitest"].map((name) => `${name}@${devDependencies[name]}`);
  await exec(project.dir, ["npm", "install", sources["a tarball"], ...tools, JEST]);
  for (const config of ["tsconfig.json", "declarations.json"]) {
    await exec(project.dir, ["npx", "tsc", "-p", config]);
  }
  const { stdout } = await exec(
    project.dir,
    ["npx", "vitest", "run", "--reporter=json"],
    project.env,
  );
  expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 2, numFailedTests: 0 });
  const jest = ["npx", "jest", "--json", "--testMatch", "**/jest/*.cjs"];
  const inJest = await exec(project.dir, jest, project.env);
  expect(JSON.parse(inJest.stdout)).toMatchObject({ numPassedTests: 2, numFailedTests: 0 });
});
