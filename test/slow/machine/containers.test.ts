// A task's build and its container, with the real buildah and real namespaces.
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import {
  builtImage,
  pinBaseImages,
  pinTaskImage,
  startContainer,
} from "../../../packages/sandbox/src/entries/container.ts";
import { createFolders, runCommand } from "../../../packages/sandbox/src/entries/index.ts";
import { frozenTexts } from "../../../packages/sandbox/src/entries/workspace.ts";
import { harborTask, IS_SOLVED, SOLVE, verifierOf } from "../../support/harbor.ts";
import { makeImage } from "../../support/image.ts";
import { createProject, eventsOf } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const ACCOUNTS = {
  "etc/passwd": "root:x:0:0::/root:/bin/sh\nann:x:1000:1000::/home/ann:/bin/sh\n",
  "etc/group": "root:x:0:\nann:x:1000:\nstaff:x:50:ann\n",
};

async function workshop() {
  const project = createProject();
  const { PATH } = process.env;
  vi.stubEnv("DHELIX_E2E_HOME", project.state);
  project.onCleanup(() => vi.unstubAllEnvs());
  const base = makeImage(join(project.root, "base"), { files: ACCOUNTS });
  const bases = await pinBaseImages({ "tiny:1": base }, PATH);
  const folder = join(project.dir, "environment");
  async function build(dockerfile: string, timeoutMs = 120_000) {
    project.write({ "environment/Dockerfile": dockerfile });
    const image = await pinTaskImage({ folder }, bases);
    return builtImage(image, { path: PATH, environment: {}, timeoutMs });
  }
  async function start(dockerfile: string, more = {}) {
    const folders = createFolders(join(project.root, "session"));
    const given = { folders, environment: {}, readable: [], hidden: [], network: "none" as const };
    const container = await startContainer({ ...given, image: await build(dockerfile), ...more });
    project.onCleanup(() => container.close());
    return container;
  }
  return { ...project, base, folder, build, start };
}

async function shell(sandbox, line: string, timeoutMs = 60_000) {
  return (await runCommand(sandbox, { command: ["bash", "-c", line] }, timeoutMs)).output;
}

describe.runIf(process.platform === "linux")("a task's container", { timeout: 300_000 }, () => {
  test("is built with no way to the host's files, variables or services", async () => {
    const { root, base, folder, build, write, onCleanup } = await workshop();
    const secret = join(root, "secret");
    writeFileSync(secret, "private");
    vi.stubEnv("SOME_KEY", "private");
    let connections = 0;
    const server = createServer((_request, response) => response.end("private"));
    server.on("connection", () => connections++);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onCleanup(() => server.close());
    const { port } = server.address() as AddressInfo;
    write({
      "environment/look": `test ! -e ${secret} && test ! -e /mounted/link/secret || exit 1
        env | { ! [[ $(cat) = *private* ]]; } || exit 2
        cat /proc/*/root${secret} && exit 3
        (: > /dev/tcp/127.0.0.1/${port}) && exit 4
        exec 3<> /dev/tcp/127.0.0.1/\${http_proxy##*:}
        printf 'CONNECT 127.0.0.1:${port} HTTP/1.1\\r\\n\\r\\n' >&3
        read -r _ status _ <&3; [ $status = 403 ] && [ -s "$SSL_CERT_FILE" ]`,
    });
    symlinkSync(root, join(folder, "link"));
    const image = await build(
      "FROM tiny:1\nRUN --mount=type=bind,target=/mounted bash /mounted/look",
    );
    expect(Object.keys(image.environment)).toEqual(["PATH"]);
    for (const step of ["COPY link/secret /", `COPY ../../..${secret} /`, `FROM ${base}`]) {
      await expect(build(`FROM tiny:1\n${step}`), step).rejects.toThrow(
        /no such file|not exist|not found/,
      );
    }
    await expect(build("FROM tiny:1\nRUN sleep 100", 300)).rejects.toThrow("was stopped after");
    expect(connections).toBe(0);
    expect(readdirSync(join(root, "state/images"))).toHaveLength(1);
  });

  test("keeps what was left running, and hides private folders from it", async () => {
    const { root, start } = await workshop();
    const container = await start(
      `FROM tiny:1\nWORKDIR /app\nENTRYPOINT ["sh", "-c", "sleep 0.2; echo entered > mark; exec \\"$@\\"", "sh"]`,
      { privateFolders: ["/logs/private"] },
    );
    const serve = `require("net").createServer((c) => { console.log("hit"); c.end("served") }).listen(80, () => fs.writeFileSync("up", ""))`;
    await shell(container, `node -e '${serve}' & until [ -e up ]; do sleep 0.05; done`);
    await shell(container, "sleep 100; : > outlived", 200);

    const logs = join(root, "session/logs");
    mkdirSync(logs);
    const verifier = await container.enter({ user: "ann", mounts: { "/logs/private": logs } });
    const look = "cat mark; cat < /dev/tcp/127.0.0.1/80; cat < /dev/tcp/127.0.0.1/80";
    await shell(
      verifier,
      `(${look}) > /logs/private/seen; sleep 100 >&- 2>&- & echo $! > /tmp/pid`,
    );
    const remove = `node -e 'fs.renameSync("/logs", "/moved")'`;
    const tried = await shell(
      container,
      `cat /logs/private/seen /proc/$(cat /tmp/pid)/root/logs/private/seen; ${remove}`,
    );
    expect(tried).toMatch(/No such file[\s\S]*Permission denied[\s\S]*EBUSY/);
    expect(await shell(verifier, "cat /logs/private/seen")).toBe("entered\nservedserved");
    await verifier.close();
    expect(await shell(container, "cat /proc/$(cat /tmp/pid)/cmdline")).not.toContain("sleep");

    await shell(
      container,
      `cp /bin/ls program; chmod 4755 program; node -e 'fs.symlinkSync("${root}", "/out")'`,
    );
    await container.put(frozenTexts({ planted: "" }), "/out").catch(() => undefined);
    expect(await container.read("/out/base/layout/index.json")).toBeUndefined();
    expect(`${await container.read("mark")}`).toBe("entered\n");
    const program = join(container.host.workspace, "program");
    expect(statSync(join(root, "session")).mode & 0o77).toBe(0);
    expect(statSync(program).uid).not.toBe(0);
    await container.close();
    expect(statSync(program).mode & 0o7777).toBe(0o755);
    expect(readdirSync(container.host.workspace).sort()).toEqual(["mark", "program", "up"]);
    expect(existsSync(join(root, "planted"))).toBe(false);
  });

  test.each(USERS)("keeps owners, is built once and is pruned, for %s", async (user) => {
    const isKept = '[ -O /kept/key -a -G /kept/key -a "$UID $SETTING $PWD" = "1000 set /app" ]';
    const files = harborTask("task", {
      "environment/Dockerfile": `FROM tiny
        RUN mkdir -m 700 /kept /app && : > /kept/key && chown -R ann:ann /kept /app
        ENV SETTING=set\nUSER ann\nWORKDIR /app`,
      "solution/solve.sh": `#!/bin/bash\n${isKept} && ! : > /etc/passwd && chown :staff . && ${SOLVE}`,
      "task.toml": '[verifier]\nuser = "root"',
      "tests/test.sh": verifierOf(`chown 7:7 /kept/key && ${IS_SOLVED}`),
    });
    const project = projectOf(user, files, { hasIds: true });
    const base = makeImage(join(project.root, "base"), { files: ACCOUNTS });
    project.handOver();
    const flags = [
      "--suite",
      "task",
      "--agent",
      "reference",
      "--mode",
      "scripted",
      "--base-image",
      `tiny=${base}`,
    ];
    const runs = await Promise.all([project.run(flags), project.run(flags)]);
    for (const { session, stderr } of runs) expect(session.reward, stderr).toBe(1);
    const images = () => readdirSync(join(project.state, "images"));
    expect(images()).toHaveLength(1);
    const warm = await project.run(flags);
    expect(JSON.stringify(eventsOf(warm.session))).not.toContain("Building");
    await project.cli(["prune", "--keep", "1"]);
    expect(images()).toHaveLength(1);
    await project.run([
      "--scenario",
      "context-retention",
      "--agent",
      "reference",
      "--mode",
      "scripted",
    ]);
    const { code, stderr } = await project.cli(["prune", "--keep", "1"]);
    expect(code, stderr).toBe(0);
    expect(images()).toEqual([]);
  });
});
