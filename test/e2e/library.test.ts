// The built library, used by a program of its own, so that anything that it prints or leaves running shows.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createProject, REPO } from "../support/project.ts";
import { createQueueProject } from "../support/queue.ts";

const PRELUDE = `import { compare, enqueue, InputError, loadReport, run } from "${pathToFileURL(join(REPO, "dist/index.js"))}";
const replay = { scenarios: ["context-retention"], agents: ["reference"], mode: "replay" };`;

/** `body` is that of an async function. Only what it returns may reach stdout, and nothing stderr. */
async function program(project, body: string) {
  project.write({
    "main.mjs": `${PRELUDE}\nconsole.log(JSON.stringify(await (async () => {${body}})()));`,
  });
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["main.mjs"], {
    cwd: project.dir,
    env: project.env,
  });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("run resolves to report.json, which loadReport and compare also find", async () => {
  const project = createProject();
  const { report, loaded, answer, events } = await program(
    project,
    `const events = [];
    const onEvent = (event, session) => events.push(session.suite + " " + event.type);
    const report = await run({ ...replay, out: "out", limits: { turnTimeout: "90s" }, onEvent });
    return { report, events, loaded: await loadReport("last"), answer: (await compare(report, "out")).answer };`,
  );
  expect(report.verdict).toBe("passed");
  expect(report.sessions[0].reproduce).toContain("--turn-timeout 1m30s");
  expect(report).toEqual(JSON.parse(project.read("out/report.json")));
  expect(loaded).toEqual(report);
  expect(answer).toBe("no difference detected");
  expect(events.at(-1)).toBe("context-retention session_end");
});

test("bad input rejects with an InputError that names the fix", async () => {
  const messages = await program(
    createProject(),
    `const tries = [run({ scenario: ["a"] }), run({ ...replay, repeat: 0 }), run({}), enqueue({ ...replay, queue: "a b" }), loadReport("last")];
    return Promise.all(tries.map((one) => one.catch((error) => error instanceof InputError && error.message)));`,
  );
  const expected = [
    'Did you mean "scenarios"?',
    "repeat must be over 0",
    "Nothing is selected",
    "no name for a queue",
    "no runs yet",
  ];
  expect(messages).toEqual(expected.map((part) => expect.stringContaining(part)));
});

test("aborting cancels the run and lets go of it, and a listener's error rejects", async () => {
  const { verdict, resumed, thrown } = await program(
    createProject(),
    `const stopper = new AbortController();
    const { verdict } = await run({ ...replay, signal: stopper.signal, onEvent: ({ type }) => type === "turn_end" && stopper.abort() });
    const { execFileSync } = await import("node:child_process");
    const cli = [${JSON.stringify(join(REPO, "bin/dhelix-e2e.mjs"))}, "resume", "last", "--json"];
    const resumed = JSON.parse(execFileSync(process.execPath, cli, { stdio: "pipe" })).verdict;
    const thrown = await run({ ...replay, onEvent() { throw new Error("Mine."); } }).catch((error) => error.message);
    return { verdict, resumed, thrown };`,
  );
  expect({ verdict, resumed, thrown }).toEqual({
    verdict: "cancelled",
    resumed: "passed",
    thrown: "Mine.",
  });
});

test("enqueue resolves to the run's id, after its end if it is followed", async () => {
  const body = "return loadReport(await enqueue({ ...replay, follow: true }));";
  expect(await program(createQueueProject(), body)).toMatchObject({ verdict: "passed" });
});
