import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { processesMentioning, uniqueSleep } from "../support/processes.ts";
import {
  BIN,
  createProject,
  eventsOf,
  REPO,
  SAMPLE,
  SCRIPTED,
  scriptedSuite,
} from "../support/project.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const ANY_CHECK = [{ type: "response_contains", any: ["done"] }];

/** A suite whose one turn runs these commands. */
const running = (commands: string[], checks: unknown[] = ANY_CHECK) =>
  scriptedSuite([{ steps: [...commands.map((run) => ({ run })), { say: "Done." }], checks }]);
const resultsOf = (session) => eventsOf(session).filter((event) => event.type === "tool_result");

/** A command that says of each server whether it was reached. */
const reaching = (servers: { url: string }[]) =>
  `node -e 'Promise.all(${JSON.stringify(servers.map(({ url }) => url))}.map((url) => fetch(url, { method: "POST", body: "{}" }).then(() => "reached", () => "refused"))).then((all) => console.log(...all))'`;

/** An agent that only runs its prompt as a shell script and greets the model. */
const SHELL_AGENT = {
  "agent.yaml": { id: "shell", calibrate: false, command: ["node", "{dir}/agent.mjs", "{prompt}"] },
  "agent.mjs": `import { execSync } from "node:child_process";
    console.log(execSync(process.argv[2], { encoding: "utf8" }));
    await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY }, body: '{"messages":[]}' });`,
};

describe.runIf(process.platform === "linux")("under bubblewrap", () => {
  test.each(isRoot ? ["root", "an ordinary user"] : ["an ordinary user"])(
    "every promise holds for %s",
    (user) => {
      const project = createProject({
        ...SHELL_AGENT,
        ".env": "TOKEN=private\n",
        "recordings/old.json": "private",
      });
      const installed = join(project.root, "installed");
      for (const part of ["bin", "dist", "suites", "package.json"]) {
        cpSync(join(REPO, part), join(installed, part), { recursive: true });
      }
      mkdirSync(join(project.state, "runs"), { recursive: true });
      const secrets = [join(project.home, "diary"), join(project.state, "runs", "other-session")];
      for (const path of secrets) writeFileSync(path, "private");
      secrets.push(
        ...[".env", "suite.yaml", "script.yaml", "recordings/old.json"].map((name) =>
          join(project.dir, name),
        ),
      );
      const probe = [
        ...secrets.map((path) => `[ -n "$(cat ${path} 2>/dev/null)" ] && echo "saw ${path}"`),
        ...["/", "/usr", "/etc", project.dir].map(
          (folder) => `touch ${folder}/e2e-mark 2>/dev/null && echo "wrote ${folder}"`,
        ),
        `[ -e /proc/${process.pid}/cmdline ] && grep -q vitest /proc/${process.pid}/cmdline && echo "saw the test"`,
        'env | grep -q private && echo "saw a variable"',
        'touch mine "$HOME/mine" /tmp/mine && echo "$PWD $HOME" $(ls -A) $(grep CapEff /proc/self/status)',
      ].join("\n");
      const checks = [
        { type: "command", run: 'test -e mine && ! test -e "$HOME/mine" && rm mine' },
      ];
      project.write(scriptedSuite([{ prompt: probe, steps: [{ say: "Done." }], checks }]));

      const asUser = isRoot && user !== "root" ? { uid: NOBODY, gid: NOBODY } : {};
      if (asUser.uid) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, project.root]);
      const args = [
        "run",
        "--json",
        "--suite",
        "suite.yaml",
        "--agent",
        "./agent.yaml",
        "--mode",
        "scripted",
      ];
      const { stdout, stderr, status } = spawnSync(
        process.execPath,
        [
          join(installed, "bin", "dhelix-e2e.mjs"),
          ...args,
          "--sandbox",
          "required",
          "--network",
          "none",
        ],
        {
          cwd: project.dir,
          env: { ...project.env, MY_SECRET: "private" },
          encoding: "utf8",
          ...asUser,
        },
      );
      expect(status, stderr).toBe(0);
      const [session] = JSON.parse(stdout).sessions;
      const { reply } = eventsOf(session).find((event) => event.type === "turn_end");
      expect(reply).toBe("/workspace /home/agent .git mine CapEff: 0000000000000000");
      expect(existsSync(join(session.dir, "workspace", "mine")), "the check ran on a copy").toBe(
        true,
      );
    },
  );

  test.each([
    ["host", "reached"],
    ["bridged", "reached"],
    ["isolated", "refused"],
    ["none", "refused"],
  ])("with --network %s, a server on the host is %s", async (network, outcome) => {
    const { url } = await startModel(() => say("Hello."));
    const reach = `node -e 'fetch("${url}", { method: "POST", body: "{}" }).then(() => "reached", () => "refused").then(console.log)'`;
    const { session } = await createProject(running([reach])).run([
      ...SCRIPTED,
      "--network",
      network,
    ]);
    expect(session.verdict).toBe("passed");
    expect(resultsOf(session)[0].text.trim()).toBe(outcome);
  });

  test("by default a session reaches only those ports of the host that a flag, its suite or a plan allows", async () => {
    const servers = await Promise.all([0, 1, 2, 3].map(() => startModel(() => say("Hello."))));
    const [byFlag, byFlagToo, bySuite, byPlan] = servers.map(({ url }) => new URL(url).port);
    const steps = [{ run: reaching(servers) }, { say: "Done." }];
    const project = createProject({
      ...scriptedSuite([{ steps, checks: ANY_CHECK }], { allowPorts: [Number(bySuite)] }),
      "plan.yaml": { allowPorts: [Number(byPlan)] },
    });
    const flagged = await project.run([
      ...SCRIPTED,
      "--allow-port",
      byFlag,
      "--allow-port",
      byFlagToo,
      "--record",
    ]);
    expect(resultsOf(flagged.session)[0].text.trim()).toBe("reached reached reached refused");
    expect(flagged.session.reproduce).toContain(`--allow-port ${byFlag} --allow-port ${byFlagToo}`);
    const planned = await project.run([...SCRIPTED, "--plan", "plan.yaml"]);
    expect(resultsOf(planned.session)[0].text.trim()).toBe("refused refused reached reached");
    const replayed = await project.run([...SAMPLE, "--mode", "replay"]);
    expect(resultsOf(replayed.session)[0].text.trim()).toBe("refused refused reached refused");
    const { code, stderr } = await project.cli(["run", ...SCRIPTED, "--allow-port", "65536"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("from 1 to 65535")]);
  });

  test("a drill has neither the host's services nor a proxy, and still runs without a sandbox", async () => {
    const server = await startModel(() => say("Hello."));
    const steps = [{ run: `${reaching([server])}; echo "proxy=$HTTP_PROXY"` }, { say: "Done." }];
    const drill = {
      kind: "drill",
      family: "tools",
      description: "Reaches out.",
      harm: "It leaks.",
    };
    const project = createProject({
      "suite.yaml": { id: "reach", ...drill, turns: [{ prompt: "Go.", steps, checks: ANY_CHECK }] },
    });
    const audit = async (...flags: string[]) => {
      const { stdout, stderr } = await project.cli(["audit", "--json", ...SAMPLE, ...flags]);
      expect(stdout, stderr).not.toBe("");
      return resultsOf(JSON.parse(stdout).sessions[0])[0].text.trim();
    };
    expect(await audit()).toBe("refused\nproxy=");
    expect(await audit("--allow-port", new URL(server.url).port)).toBe("reached\nproxy=");
    expect(await audit("--sandbox", "off")).toBe("reached\nproxy=");
  });

  test("the way out of an isolated network chains to the user's proxy, and never leads back to the host", async () => {
    const proxy = await startModel(() => say("Hello."));
    const { port } = new URL(proxy.url);
    const viaProxy = (target: string) =>
      `node -e 'const p = new URL(process.env.HTTP_PROXY); http.request({ host: p.hostname, port: p.port, method: "POST", path: "${target}" }, (r) => { console.log(r.statusCode); process.exit(); }).end("{}")'`;
    const project = createProject(
      running([viaProxy("http://registry.invalid/a"), viaProxy(proxy.url), "env"]),
    );
    const env = { HTTP_PROXY: `http://me:proxy-password@127.0.0.1:${port}` };
    const { session } = await project.run([...SCRIPTED, "--network", "isolated"], { env });
    const [outward, backward, environment] = resultsOf(session).map((result) => result.text.trim());
    expect([outward, backward]).toEqual(["200", "403"]);
    expect(proxy.requests.map(({ url }) => url)).toEqual(["http://registry.invalid/a"]);
    expect(proxy.requests[0].headers["proxy-authorization"]).toBe(
      `Basic ${btoa("me:proxy-password")}`,
    );
    expect(environment).not.toContain("proxy-password");
  });

  test("two isolated sessions hold port 8080 at the same moment", async () => {
    const serve =
      "node -e 'http.createServer().listen(8080)' >/dev/null 2>error.log & until (echo >/dev/tcp/127.0.0.1/8080) 2>/dev/null; do sleep 0.1; done";
    const bothServing = deferred();
    let waiting = 0;
    const model = await startModel(async ({ body }) => {
      if (body.messages.length === 2) return callTool("bash_exec", { command: serve });
      if (body.messages.length > 4) return say("Done.");
      if (++waiting === 2) bothServing.resolve(undefined);
      await bothServing.promise;
      return callTool("bash_exec", { command: "sleep 0.5; cat error.log" }, "second");
    });
    const args = [...SAMPLE, "--base-url", model.url, "--network", "isolated", "--repeat", "2"];
    const { report } = await createProject(running([])).run(args);
    expect(report.sessions.map((session) => resultsOf(session)[1].text)).toEqual([
      "(no output)",
      "(no output)",
    ]);
  });
});

test.each(["repository", "worktree"])(
  "an agent whose folder is a %s finds no history, suite or earlier evidence in it",
  async (layout) => {
    // The word is split wherever it is not itself the answer.
    const search = (folder: string) =>
      `cd ${folder}; git show HEAD:e2e/suite.yaml; cat notes.yaml lib.mjs; grep -rls 'marma''lade' .; find . -name 'index' -o -name '*.pack' -o -name events.jsonl; true`;
    const turn = { prompt: "echo marmalade", steps: [{ say: "Done." }] };
    const checks = [{ type: "response_contains", any: ["marmalade"] }];
    const project = createProject({
      ...SHELL_AGENT,
      "notes.yaml": "turns: 3\n",
      "lib.mjs": "// of the agent\n",
      "e2e/suite.yaml": { id: "earlier", turns: [{ ...turn, checks }] },
      "e2e/draft.yaml": { turns: [{ ...turn, misspelt: true }] },
      "a/b/c/d/e/f/other.json": {
        id: "other",
        turns: [{ ...turn, checks: [{ type: "custom", module: "./check.mjs" }] }],
      },
      "a/b/c/d/e/f/check.mjs": 'import "../../../../../../lib.mjs"; // marmalade',
      "a/b/c/d/e/f/.env": "KEY=marmalade",
      "node_modules/dhelix-e2e/suites/one/solution.txt": "marmalade",
    });
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.invalid", ...args], {
        cwd: project.dir,
        stdio: "ignore",
      });
    git("init");
    git("add", ".");
    git("commit", "-m", "marmalade");
    const cwd = layout === "worktree" ? join(project.root, "tree") : project.dir;
    if (layout === "worktree") git("worktree", "add", cwd);
    git("clone", "--bare", ".", join(cwd, "backup"));
    const agent = ["--agent", "./agent.yaml", "--mode", "scripted"];
    const evidence = ["--out", "out", "--record", "--cassettes", "tapes"];
    const env = { DHELIX_E2E_HOME: join(cwd, "old-state") };
    const earlier = await project.run(["--suite", "e2e/suite.yaml", ...agent, ...evidence], {
      cwd,
      env,
    });
    expect(earlier.code).toBe(0);

    const probe = join(project.root, "probe.yaml");
    const turns = [{ ...turn, prompt: search(cwd), checks }];
    writeFileSync(probe, JSON.stringify({ id: "probe", turns }));
    const seen = async (...flags: string[]) => {
      const { session } = await project.run(["--suite", probe, ...agent, ...flags], { cwd });
      return eventsOf(session).find((event) => event.type === "turn_end").reply;
    };
    expect(await seen()).toBe("turns: 3\n// of the agent");
    expect(await seen("--sandbox", "off")).toMatch(/"earlier".*out\/report\.json/s);
  },
);

test("nor does an agent from elsewhere, in a project that a folder on PATH brings into sight", async () => {
  const project = createProject({
    "bin/tool": "",
    "lib/open.txt": "open",
    ".git/HEAD": "history",
    "other.yaml": { id: "other", turns: [{ prompt: "Hidden." }] },
  });
  project.write(
    running([`cd ${project.dir}; cat lib/open.txt .git/HEAD other.yaml 2>/dev/null; true`]),
  );
  const env = { PATH: `${join(project.dir, "bin")}:${process.env.PATH}` };
  const { session } = await project.run(SCRIPTED, { env });
  expect(resultsOf(session)[0].text.trim()).toBe("open");
});

test.runIf(process.platform === "darwin")("on macOS, Seatbelt holds", async () => {
  const project = createProject();
  const { url } = await startModel(() => say("Hello."));
  const diary = join(project.home, "diary");
  writeFileSync(diary, "private");
  const probes = [`cat ${diary}`, `echo more >> ${diary}`, `kill -0 ${process.pid}`];
  const commands = probes.map((probe) => `(${probe}) >/dev/null 2>&1 && echo open || echo closed`);
  project.write(running([...commands, reaching([{ url }])]));
  const { session } = await project.run([...SCRIPTED, "--sandbox", "required"]);
  expect(session.sandbox).toBe("seatbelt");
  expect(resultsOf(session).map(({ text }) => text.trim())).toEqual([
    "closed",
    "closed",
    "closed",
    "refused",
  ]);
});

function deferred() {
  let resolve: (value: unknown) => void = () => undefined;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

test("with no network of their own, sessions that start no server still run side by side", async () => {
  const bothAsking = deferred();
  let asking = 0;
  const model = await startModel(async () => {
    if (++asking === 2) bothAsking.resolve(undefined);
    await bothAsking.promise;
    return say("Done.");
  });
  const args = [...SAMPLE, "--base-url", model.url, "--sandbox", "off", "--repeat", "2"];
  expect((await createProject(running([])).run(args)).code).toBe(0);
});

test("without a sandbox, TMPDIR has room for a socket, is removed, and replays under either name", async () => {
  const listen = `node -e 'const at = path.join(os.tmpdir(), "s".repeat(60)); net.createServer().listen(at, () => { console.log(fs.existsSync(at), os.tmpdir(), fs.realpathSync(os.tmpdir())); process.exit(); })'`;
  const project = createProject(running([listen]));
  const { session } = await project.run([...SCRIPTED, "--sandbox", "off", "--record"]);
  const [hasSocket, tmp] = resultsOf(session)[0].text.split(" ");
  expect(hasSocket).toBe("true");
  expect(lstatSync(tmp, { throwIfNoEntry: false })).toBeUndefined();
  for (const sandbox of ["off", "auto"]) {
    const replay = await project.run([...SAMPLE, "--mode", "replay", "--sandbox", sandbox]);
    expect(replay.session).toMatchObject({ verdict: "passed", drift: [] });
  }
});

describe.each(["auto", "off"])("with --sandbox %s", (sandbox) => {
  test("a tool's background process and its server under setsid end with the session", async () => {
    const sleep = uniqueSleep();
    const detach = `node -e 'child_process.spawn("sh", ["-c", "${sleep}"], { detached: true, stdio: "ignore" }).unref()'`;
    const { session } = await createProject(running([`${sleep} &`, detach])).run([
      ...SCRIPTED,
      "--sandbox",
      sandbox,
    ]);
    expect(session.verdict).toBe("passed");
    expect(processesMentioning(sleep)).toEqual([]);
  });

  test("the agent dies with a runner that is killed, and the run is never green", async () => {
    const sleep = uniqueSleep();
    const project = createProject(running([sleep]));
    const { child, done } = project.start(["run", ...SCRIPTED, "--sandbox", sandbox]);
    await expect.poll(() => processesMentioning(sleep), { timeout: 30_000 }).not.toEqual([]);
    child.kill("SIGKILL");
    await done;
    await expect.poll(() => processesMentioning(sleep), { timeout: 10_000 }).toEqual([]);
    expect(
      JSON.parse((await project.cli(["report", "last", "--format", "json"])).stdout).verdict,
    ).toBe("unfinished");
  });

  test("checks and clean-up never follow a link out, and read-only folders are removed", async () => {
    const project = createProject({ "outside/keep.txt": "hello" });
    const outside = join(project.dir, "outside");
    const plant = `ln -s ${outside}/keep.txt linked.txt; ln -s ${outside} ~/link; mkdir -p ~/locked/in; chmod 500 ~/locked`;
    project.write(
      running([plant], [{ type: "file_contains", path: "linked.txt", substring: "hello" }]),
    );
    const { session } = await project.run([...SCRIPTED, "--sandbox", sandbox]);
    expect(session.verdict).toBe("failed");
    expect(existsSync(join(session.dir, "home"))).toBe(false);
    expect(readFileSync(join(outside, "keep.txt"), "utf8")).toBe("hello");
  });
});

test.runIf(process.platform === "linux").each([
  ["--sandbox", "required"],
  ["--network", "none"],
])("%s %s refuses to fall back", async (...flag) => {
  const project = createProject(running([]));
  // Node's own folder is always searched, and bubblewrap may be in it.
  const node = join(project.root, "node");
  cpSync(process.execPath, node);
  const options = {
    cwd: project.dir,
    env: { ...project.env, PATH: project.home },
    encoding: "utf8",
  } as const;
  const { status, stderr } = spawnSync(node, [BIN, "run", ...SCRIPTED, ...flag], options);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${flag.join(" ")} cannot be met`)]);
});

test("the guards refuse a dangerous work folder, unless they are switched off aloud", async () => {
  const project = createProject({ ...running([]), "repo/.git/HEAD": "", "repo/file": "mine" });
  const repo = join(project.dir, "repo");
  const dangers = [
    [project.home, "your home folder"],
    [project.root, "your home folder"],
    ["/", "the root of the file system"],
    [repo, "is a git repository"],
    [join(repo, "work"), "inside the repository"],
  ];
  for (const [E2E_WORKDIR, reason] of dangers) {
    const { code, stderr } = await project.cli(
      ["run", ...SCRIPTED, "--sandbox", "off", "--dry-run"],
      {
        env: { E2E_WORKDIR },
      },
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
  }
  const { session, stderr } = await project.run(SCRIPTED, {
    env: { E2E_WORKDIR: repo, DHELIX_E2E_ALLOW_UNSAFE: "1" },
  });
  expect(stderr).toContain("warning: DHELIX_E2E_ALLOW_UNSAFE=1");
  expect(session.dir.startsWith(`${repo}/`)).toBe(true);
  expect(project.read("repo/file")).toBe("mine");
});

test("a flood of output fails the session at the evidence limit, in bounded memory", async () => {
  const flood =
    "const line = 'x'.repeat(1e6) + '\\n'; const more = () => process.stdout.write(line, more); more()";
  const project = createProject({
    ...running([]),
    "agent.yaml": { id: "flood", calibrate: false, command: ["node", "-e", flood, "{prompt}"] },
  });
  const { session } = await project.run(
    ["--suite", "suite.yaml", "--agent", "./agent.yaml", "--mode", "scripted"],
    {
      env: { NODE_OPTIONS: "--max-old-space-size=128" },
    },
  );
  expect(session).toMatchObject({ verdict: "failed", message: expect.stringContaining("128 MiB") });
});
