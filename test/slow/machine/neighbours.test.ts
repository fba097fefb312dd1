import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { callTool, say, startModel } from "../../support/model.ts";
import { SAMPLE, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const PORT = 18431;
const SERVE = `http.createServer((_, reply) => reply.end("up")).listen(${PORT})`;
const FETCH = `node -e 'fetch("http://127.0.0.1:${PORT}").then(() => process.exit(0), () => process.exit(1))'`;
const UNTIL_UP = `until ${FETCH}; do sleep 0.1; done`;
const DONE = [{ type: "response_contains", any: ["done"] }];

/** A suite with its script, in a folder of that name. */
function suiteIn(id: string, run: string, checks: unknown[] = DONE) {
  const files = scriptedSuite([{ steps: [{ run }, { say: "Done." }], checks }], { id });
  return Object.fromEntries(Object.entries(files).map(([name, data]) => [`${id}/${name}`, data]));
}

describe.runIf(process.platform === "linux").each(USERS)("for %s", (user) => {
  test("with default flags, one session's server does not answer another's check", async () => {
    await requireFree(PORT);
    const serving = deferred();
    const graded = deferred();
    const model = await startModel(async ({ body }) => {
      if (body.messages.length === 2) {
        return callTool("bash_exec", {
          command: `node -e '${SERVE}' >/dev/null 2>&1 & ${UNTIL_UP}`,
        });
      }
      serving.resolve(undefined);
      await graded.promise;
      return say("Done.");
    });
    const project = projectOf(user, {
      ...scriptedSuite([{ steps: [{ say: "Done." }], checks: DONE }]),
      ...suiteIn("throws", "echo 'throw 1' > server.js", [
        { type: "command", run: `node server.js; ${FETCH}` },
      ]),
    });
    const first = project.run([...SAMPLE, "--base-url", model.url]);
    await serving.promise;
    const second = await project.run(["--suite", "throws/suite.yaml", ...SCRIPTED.slice(2)]);
    graded.resolve(undefined);
    expect([(await first).session.verdict, second.session.verdict]).toEqual(["passed", "failed"]);
  });

  test("with --allow-port, a service on the host is reached by the agent and by a check", async () => {
    const { url } = await startModel(() => say("Hello."));
    const ask = `node -e 'fetch("${url}", { method: "POST", body: "{}" }).then((r) => r.text()).then(console.log)'`;
    const checks = [
      { type: "file_contains", path: "got", substring: "Hello." },
      { type: "command", run: `${ask} | grep Hello` },
    ];
    const project = projectOf(user, suiteIn("asks", `${ask} > got`, checks));
    const { session } = await project.run([
      "--suite",
      "asks/suite.yaml",
      ...SCRIPTED.slice(2),
      "--allow-port",
      new URL(url).port,
    ]);
    expect(session.verdict, session.message).toBe("passed");
  });

  test("a session past a limit fails with the reason, and the others go on", async () => {
    const hog = `node -e 'globalThis.kept = Buffer.alloc(400e6, 1); setTimeout(() => {}, 50000)'`;
    const suites = {
      ...suiteIn("memory", hog),
      ...suiteIn("check", "true", [{ type: "command", run: hog }]),
      ...suiteIn("processes", "for n in $(seq 80); do (setsid sleep 50 &); done; sleep 50"),
      ...suiteIn("disk", "echo kept > small; head -c 30M /dev/zero > agent.log"),
      ...suiteIn("modest", "sleep 2"),
    };
    const ids = ["memory", "check", "processes", "disk", "modest"];
    const { report } = await projectOf(user, suites).run([
      ...["--suite", ids.map((id) => `${id}/suite.yaml`).join(), ...SCRIPTED.slice(2)],
      ...["--memory", "350M", "--processes", "50", "--disk", "20M", "--concurrency", "3"],
    ]);
    expect(report.sessions.map(({ verdict, message }) => `${verdict}: ${message}`)).toEqual([
      expect.stringMatching(/^failed: .*350 MiB of memory/),
      expect.stringMatching(/^failed: .*350 MiB of memory/),
      expect.stringMatching(/^failed: .*past its limit of 50/),
      expect.stringMatching(/^failed: .*20 MiB .*workspace\/agent\.log, of 30 MiB/),
      expect.stringMatching(/^passed/),
    ]);
    const workspace = join(report.sessions[3].dir, "workspace");
    expect(readdirSync(workspace).sort()).toEqual([".git", "small"]);
    expect(existsSync(join(report.sessions[3].dir, "tmp"))).toBe(false);
    expect(report.sessions[3].reproduce).toContain("--memory 350M --disk 20M --processes 50");
  });

  test("a sparse file takes no room, and is still counted before a check copies it", async () => {
    const turn = (run: string, checks: object[]) => ({
      prompt: `Run ${run}`,
      steps: [{ run }, { say: "Done." }],
      checks,
    });
    const turns = [
      turn("truncate -s 30M sparse", [{ type: "command", run: "true" }]),
      turn("rm -f sparse", []),
    ];
    const { report } = await projectOf(user, {
      "sparse.json": JSON.stringify({ id: "sparse", turns }),
    }).run(["--suite", "sparse.json", ...SCRIPTED.slice(2), "--disk", "20M"]);
    expect(report.sessions[0].verdict).toBe("failed");
    expect(report.sessions[0].message).toMatch(/20 MiB .*workspace\/sparse, of 30 MiB/);
    expect(report.sessions[0].turns).toHaveLength(1);
  });

  test("and when its session stops early", async () => {
    const steps = [{ run: "truncate -s 30M sparse" }, { run: "true" }, { say: "Done." }];
    const turns = ["One.", "Two."].map((prompt) => ({ prompt, steps }));
    const suite = { id: "sparse", turns, checks: [{ type: "file_exists", path: "sparse" }] };
    const { report } = await projectOf(user, { "sparse.json": JSON.stringify(suite) }).run([
      ...["--suite", "sparse.json", ...SCRIPTED.slice(2)],
      ...["--disk", "20M", "--max-exchanges", "2"],
    ]);
    expect(report.sessions[0].message).toMatch(/20 MiB .*workspace\/sparse, of 30 MiB/);
    expect(existsSync(join(report.sessions[0].dir, "workspace", "sparse"))).toBe(false);
  });
});

/** A server of the host's on this port would answer both sessions. */
async function requireFree(port: number) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  await once(server.close(), "close");
}

function deferred() {
  let resolve: (value: unknown) => void = () => undefined;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
