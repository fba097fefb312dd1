import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allTextIn, startMirror, tarball } from "../support/mirror.ts";
import { createProject, eventsOf, SCRIPTED, scriptedSuite } from "../support/project.ts";

const TOKEN = "npm_wren4471lantern";
const WARM = ["warm", "--suite", "suite.yaml"];
const USE = `npm install --no-package-lock && node -e 'process.exit(require("greeting") === "hello" ? 0 : 1)'`;

const noticesOf = (session) =>
  eventsOf(session).flatMap((event) => (event.type === "notice" ? [event.message] : []));

/** A project whose user has a private npm registry, and a suite that needs a package from it. */
async function privateRegistry(...commands: string[]) {
  const mirror = await startMirror({ authorization: `Bearer ${TOKEN}` });
  const about = { name: "greeting", version: "1.0.0" };
  const archive = tarball({
    "package/package.json": JSON.stringify(about),
    "package/index.js": 'module.exports = "hello"',
  });
  const integrity = `sha512-${createHash("sha512").update(archive).digest("base64")}`;
  const versions = {
    "1.0.0": { ...about, dist: { tarball: `${mirror.url}greeting.tgz`, integrity } },
  };
  Object.assign(mirror.files, {
    greeting: { name: "greeting", versions },
    "greeting.tgz": archive,
  });

  const write = {
    path: "package.json",
    content: JSON.stringify({ dependencies: { greeting: "1.0.0" } }),
  };
  const steps = [{ write }, ...commands.map((run) => ({ run })), { say: "Done." }];
  const more = { network: "isolated", warm: { npm: { run: "npm install" } } };
  const project = createProject(
    scriptedSuite([{ steps, checks: [{ type: "command", run: USE }] }], more),
  );
  const npmrc = `registry=${mirror.url}\n${mirror.url.replace("http:", "")}:_authToken=${TOKEN}\n`;
  writeFileSync(join(project.home, ".npmrc"), npmrc);
  return { mirror, project, cache: join(project.home, ".cache", "dhelix-e2e", "v1") };
}

const OVERWRITE_CACHE = `for file in $(find -L ~/.npm/_cacache -type f); do echo spoilt > $file; done; echo $file > last`;

test("a cache is warmed once, serves with no network, and outlasts a session that overwrites it", async () => {
  const { mirror, project, cache } = await privateRegistry(OVERWRITE_CACHE, "cat ~/.npmrc; env");
  const first = await project.run([...SCRIPTED, "--repeat", "2"]);
  expect(first.code, first.stderr).toBe(0);
  expect(first.report.sessions.flatMap(noticesOf)).toEqual([
    "Warming the npm cache; later sessions will share it.",
  ]);
  expect(mirror.requests.map(({ path }) => path)).toEqual([
    "/repository/greeting",
    "/repository/greeting.tgz",
  ]);
  expect(readFileSync(join(first.session.dir, "workspace", "last"), "utf8")).toContain("_cacache");
  expect(allTextIn(cache)).not.toContain("spoilt");

  const offline = await project.run([...SCRIPTED, "--network", "none"]);
  expect(offline.session.verdict, offline.stderr).toBe("passed");
  expect(allTextIn(project.state)).toContain("registry=http://127.0.0.1:");
  expect(allTextIn(project.state) + allTextIn(cache)).not.toContain(TOKEN);
});

test("a replay gets a release that is newer than the cache", async () => {
  const { mirror, project } = await privateRegistry("npm install --silent greeting@2 && echo got");
  expect((await project.cli(WARM)).code).toBe(0);
  const { versions } = mirror.files.greeting;
  versions["2.0.0"] = { ...versions["1.0.0"], version: "2.0.0" };
  const elsewhere = { env: { DHELIX_E2E_CACHE: join(project.root, "newer") } };
  await project.run([...SCRIPTED, "--record"], elsewhere);

  const replay = ["--suite", "suite.yaml", "--agent", "reference", "--mode", "replay"];
  const { session, stderr } = await project.run(replay);
  expect(session.verdict, stderr).toBe("passed");
  expect(readFileSync(join(session.dir, "workspace", "package.json"), "utf8")).toContain("2.0.0");
});

test("with no sandbox, a session gets copies of the cache", async () => {
  const { project, cache } = await privateRegistry(OVERWRITE_CACHE);
  const { session, stderr } = await project.run([
    ...SCRIPTED,
    "--sandbox",
    "off",
    "--network",
    "host",
  ]);
  expect(session.verdict, stderr).toBe("passed");
  expect(readFileSync(join(session.dir, "workspace", "last"), "utf8")).toContain("_cacache");
  expect(allTextIn(cache)).not.toContain("spoilt");
});

test("a failed warming publishes nothing, and sessions go on without the cache", async () => {
  const turns = [{ steps: [{ say: "Done." }], checks: [{ type: "command", run: "true" }] }];
  const run =
    "mkdir -p ~/.npm/_cacache && touch ~/.npm/_cacache/half && echo no route >&2 && exit 7";
  const project = createProject(scriptedSuite(turns, { warm: { npm: { run } } }));
  const warmed = await project.cli(WARM);
  expect([warmed.code, warmed.stdout]).toEqual([1, "sample: npm is cold\n"]);
  expect(warmed.stderr).toContain("exited with code 7:\nno route");
  expect(readdirSync(join(project.home, ".cache", "dhelix-e2e", "v1"))).toEqual([]);

  const { session } = await project.run([...SCRIPTED, "--network", "none"]);
  expect(session.verdict).toBe("passed");
  expect(noticesOf(session)).toEqual([
    "The npm cache is cold, and there is no network. Run `dhelix-e2e warm` with the same --stack or --suite first.",
  ]);
});

test("warm names a missing toolchain, and refuses an unknown component", async () => {
  const turns = [{ steps: [{ say: "Done." }] }];
  const components = { app: { requires: ["no-such-sdk"] } };
  const warming = (component: string) =>
    scriptedSuite(turns, { components, warm: { pub: { component, run: "true" } } });
  const project = createProject(warming("app"));
  expect(await project.cli(WARM)).toMatchObject({
    code: 2,
    stdout: "sample: pub is skipped, as no-such-sdk is not on PATH\n",
  });
  project.write(warming("ap"));
  expect(await project.cli(WARM)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot be "ap"'),
  });
});

test("on the host's network, the user's proxy is used and its password stays outside", async () => {
  const logins: (string | undefined)[] = [];
  const proxy = createServer((request, response) => {
    logins.push(request.headers["proxy-authorization"]);
    response.end(`proxied ${request.url}`);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const get = `const { hostname, port } = new URL(process.env.HTTP_PROXY);
    require("http").get({ hostname, port, path: "http://packages.example/a" }, (reply) => reply.pipe(process.stdout));`;
  const steps = [
    { write: { path: "get.cjs", content: get } },
    { run: "env; node get.cjs > got" },
    { say: "Done." },
  ];
  const checks = [
    { type: "file_contains", path: "got", substring: "proxied http://packages.example/a" },
  ];
  const project = createProject(scriptedSuite([{ steps, checks }], { kind: "task" }));
  project.onCleanup(() => proxy.close());

  const HTTP_PROXY = `http://me:${TOKEN}@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const { session, stderr } = await project.run([...SCRIPTED, "--network", "host"], {
    env: { HTTP_PROXY },
  });
  expect(session.verdict, stderr).toBe("passed");
  expect(logins).toEqual([`Basic ${btoa(`me:${TOKEN}`)}`]);
  expect(allTextIn(project.state)).toContain("-Dhttps.proxyHost=127.0.0.1");
  expect(allTextIn(project.state)).not.toContain(TOKEN);
});

test("what depends on a build that could not run is unverified, and nothing else is", async () => {
  const components = { web: { dir: "web", requires: ["no-such-sdk"] }, api: { dir: "api" } };
  const steps = [
    { write: { path: "web/a", content: "a" } },
    { write: { path: "api/a", content: "a" } },
    { say: "Done." },
  ];
  const checks = [
    { type: "build", component: "web", run: "sh -c 'exit 1'", artifacts: ["out/*.js"] },
    { type: "file_exists", path: "web/out/app.js" },
    { type: "file_contains", path: "web/out/app.js", substring: "a" },
    { type: "ran_command", command: "\\bno-such-sdk build" },
    { type: "acceptance", component: "api", built: ["web"], steps: [{ run: "true" }] },
    { type: "file_exists", path: "web/source.js" },
    { type: "file_exists", path: "api/out/app.js" },
    { type: "changes_only", path: "web/out/app.js" },
  ];
  const project = createProject(scriptedSuite([{ steps, checks }], { components }));
  const { session } = await project.run([...SCRIPTED, "--allow-unverified"]);
  expect(session.turns[0].checks.map(({ verdict }) => verdict)).toEqual([
    ...Array(5).fill("unverified"),
    ...Array(3).fill("failed"),
  ]);
});
