// Real Maven, Gradle and Dart against a mirror on loopback. npm's turn is in test/e2e/toolchains.test.ts.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allTextIn, startMirror, tarball } from "../support/mirror.ts";
import { createProject, type Project, SCRIPTED, scriptedSuite } from "../support/project.ts";
import { withToolchains } from "../support/toolchains.ts";

const PASSWORD = "wren-4471-lantern";
const LOGIN = Buffer.from(`builder:${PASSWORD}`).toString("base64");
const OFFLINE = [...SCRIPTED, "--network", "none"];

const pom = (name: string, more = "") =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>test.mirror</groupId><artifactId>${name}</artifactId>
   <version>1</version><packaging>pom</packaging>${more}</project>`;
const childOf = (parent: string) =>
  pom(
    "child",
    `<parent><groupId>test.mirror</groupId><artifactId>${parent}</artifactId><version>1</version></parent>`,
  );

/** A suite that writes `files`, and whose cache is warmed by the command that its check runs. */
function building(kind: string, run: string, files: Record<string, string>, ...commands: string[]) {
  const writes = Object.entries(files).map(([path, content]) => ({ write: { path, content } }));
  const steps = [...writes, ...commands.map((command) => ({ run: command })), { say: "Done." }];
  const more = { warm: { [kind]: { run } }, network: "isolated", limits: { commandTimeout: "5m" } };
  return scriptedSuite([{ steps, checks: [{ type: "command", run }] }], more);
}

function useMavenMirror({ home }: Project, url: string, login = "") {
  mkdirSync(join(home, ".m2"));
  const mirrors = `<mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors>`;
  writeFileSync(
    join(home, ".m2", "settings.xml"),
    `<settings>${mirrors}<servers>${login}</servers></settings>`,
  );
}

async function lockedMavenMirror(project: Project) {
  const mirror = await startMirror({ authorization: `Basic ${LOGIN}` });
  mirror.files["test/mirror/base/1/base-1.pom"] = pom("base");
  const login = `<server><id>ours</id><username>builder</username><password>${PASSWORD}</password></server>`;
  useMavenMirror(project, mirror.url, login);
  return mirror;
}

describe("mirrors", { timeout: 10 * 60_000 }, () => {
  test("Maven warms through a mirror with a password, and what a session installs stays its own", async () => {
    const planted = ".m2/repository/test/mirror/planted/1";
    const install = `mkdir -p ~/${planted} && cp pom.xml ~/${planted}/planted-1.pom && cat ~/.m2/settings.xml`;
    const project = createProject(
      building(
        "maven",
        `mvn validate && test ! -e ~/${planted}`,
        { "pom.xml": childOf("base") },
        install,
      ),
    );
    const mirror = await lockedMavenMirror(project);
    const env = withToolchains();

    const first = await project.run(SCRIPTED, { env });
    expect(first.session.verdict, first.stderr).toBe("passed");
    expect(mirror.requests.filter(({ path }) => path.endsWith(".pom"))).toHaveLength(1);
    expect(allTextIn(project.state)).toContain("<mirrorOf>*</mirrorOf>");
    expect(allTextIn(project.state)).not.toMatch(new RegExp(`${PASSWORD}|${LOGIN}`));
    expect((await project.run(OFFLINE, { env })).session.verdict).toBe("passed");
  });

  test("Gradle uses Maven's mirror, and a session's init script does not reach its check", async () => {
    const build = `repositories { mavenCentral() }
      configurations { wanted }
      dependencies { wanted 'test.mirror:base:1@pom' }
      tasks.register('fetch') { doLast { assert configurations.wanted.singleFile.text.contains('base') } }`;
    const plant = "echo 'throw new Error()' > ~/.gradle/init.d/planted.gradle";
    const project = createProject(
      building("gradle", "gradle fetch", { "build.gradle": build }, plant),
    );
    const mirror = await lockedMavenMirror(project);
    const env = withToolchains("gradle");

    const warmed = await project.cli(["warm", "--suite", "suite.yaml"], { env });
    expect(warmed.code, warmed.stderr).toBe(0);
    expect(mirror.requests.map(({ path }) => path)).toContain(
      "/repository/test/mirror/base/1/base-1.pom",
    );
    const { session, stderr } = await project.run(OFFLINE, { env });
    expect(session.verdict, stderr).toBe("passed");
  });

  test("Java trusts the user's certificates, and never learns the store's password", async () => {
    const project = createProject(
      building("maven", "mvn validate", { "pom.xml": childOf("base") }, "env"),
    );
    const env = withToolchains();
    const store = join(project.home, "store.p12");
    const subject = ["-dname", "CN=mirror", "-ext", "san=ip:127.0.0.1", "-keyalg", "EC"];
    execFileSync(
      "keytool",
      ["-genkeypair", "-keystore", store, "-storepass", PASSWORD, ...subject],
      {
        stdio: "ignore",
      },
    );
    const mirror = await startMirror({ tls: { pfx: readFileSync(store), passphrase: PASSWORD } });
    mirror.files["test/mirror/base/1/base-1.pom"] = pom("base");
    useMavenMirror(project, mirror.url);

    const untrusted = await project.cli(["warm", "--suite", "suite.yaml"], { env });
    expect([untrusted.code, mirror.requests]).toEqual([1, []]);
    const MAVEN_OPTS = `-Djavax.net.ssl.trustStore=${store} -Djavax.net.ssl.trustStorePassword=${PASSWORD}`;
    const { session, stderr } = await project.run(SCRIPTED, { env: { ...env, MAVEN_OPTS } });
    expect(session.verdict, stderr).toBe("passed");
    expect(allTextIn(project.state)).toContain("javax.net.ssl.trustStore=");
    expect(allTextIn(project.state)).not.toContain(PASSWORD);
  });

  test("pub warms from PUB_HOSTED_URL, and then needs no network", async () => {
    const sdk = { sdk: "^3.0.0" };
    const mirror = await startMirror();
    const pubspec = { name: "greeting", version: "1.0.0", environment: sdk };
    const archive = tarball({
      "pubspec.yaml": JSON.stringify(pubspec),
      "lib/greeting.dart": "const word = 'hi';",
    });
    const sha = createHash("sha256").update(archive).digest("hex");
    const latest = {
      version: "1.0.0",
      pubspec,
      archive_url: `${mirror.url}greeting.tgz`,
      archive_sha256: sha,
    };
    Object.assign(mirror.files, {
      "api/packages/greeting": { name: "greeting", latest, versions: [latest] },
      "greeting.tgz": archive,
    });
    const files = {
      "pubspec.yaml": JSON.stringify({
        name: "app",
        environment: sdk,
        dependencies: { greeting: "^1.0.0" },
      }),
      "main.dart": "import 'package:greeting/greeting.dart';\nvoid main() => print(word);",
    };
    const run = "dart pub get && dart main.dart | grep hi";
    const project = createProject(building("pub", run, files));
    const env = { ...withToolchains("dart"), PUB_HOSTED_URL: mirror.url };

    const warmed = await project.cli(["warm", "--suite", "suite.yaml"], { env });
    expect(warmed.code, warmed.stderr).toBe(0);
    const { session, stderr } = await project.run(OFFLINE, { env });
    expect(session.verdict, stderr).toBe("passed");
  });
});
