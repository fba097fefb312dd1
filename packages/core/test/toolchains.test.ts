import { spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { startMirror } from "../../../test/support/mirror.ts";
import { plugins } from "../../../test/support/plugins.ts";
import { createFolders } from "../../sandbox/src/confinement/folders.ts";
import { unconfinedSandbox } from "../../sandbox/src/confinement/unconfined.ts";
import { holdImage, imageFolder, removeUnusedImages } from "../../sandbox/src/images/store.ts";
import { findSuites } from "../src/suite/catalog.ts";
import { cachesOf } from "../src/toolchains/caches.ts";
import { publicConnections } from "../src/toolchains/connections.ts";
import { addressesOf, homeSettings } from "../src/toolchains/home-settings.ts";
import { harvest, layOver } from "../src/toolchains/layers.ts";
import { relayFor } from "../src/toolchains/mirror-relay.ts";
import { solutionOf } from "../src/toolchains/solution.ts";
import { readUserSettings } from "../src/toolchains/user-settings.ts";

const basic = (login: string) => `Basic ${Buffer.from(login).toString("base64")}`;

function homeWith(files: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), "home-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  return home;
}

async function settingsOf(files: Record<string, string>, env = {}) {
  const warnings: string[] = [];
  return {
    ...(await readUserSettings({ HOME: homeWith(files), ...env }, (one) => warnings.push(one))),
    warnings,
  };
}

const mavenSettings = (password: string) => ({
  ".m2/settings.xml": `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
    <!-- <mirror><id>old</id></mirror> -->
    <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>https://repo.example/maven</url></mirror></mirrors>
    <servers><server><id>ours</id><username>007</username><password>${password}</password></server></servers>
  </settings>`,
});

describe("the user's settings", () => {
  test("give npm's registries, each with its own credentials", async () => {
    const npmrc = [
      "\uFEFFregistry = https://npm.example/all",
      "; registry=https://old.example/",
      '@ours:registry="https://npm.example/team/ours/"',
      `//npm.example/team/:_authToken=\${TEAM}`,
      "//other.example/:_authToken=stranger",
    ];
    expect(
      (await settingsOf({ ".npmrc": npmrc.join("\r\n") }, { TEAM: "t0ken==" })).mirrors,
    ).toEqual([
      { tool: "npm", serves: "", url: "https://npm.example/all/" },
      {
        tool: "npm",
        serves: "@ours",
        url: "https://npm.example/team/ours/",
        authorization: "Bearer t0ken==",
      },
    ]);
  });

  test("give Maven's mirrors, with the login of the same id", async () => {
    const { mirrors } = await settingsOf(mavenSettings(`a&amp;\${env.REST}`), { REST: "b" });
    expect(mirrors).toEqual([
      {
        tool: "maven",
        serves: "*",
        url: "https://repo.example/maven/",
        authorization: basic("007:a&b"),
      },
    ]);
  });

  test("that cannot be used are named, without their secrets, and the rest are kept", async () => {
    const env = {
      npm_config_registry: "https://npm.example",
      PUB_HOSTED_URL: "me:s3cret@pub.example",
    };
    const { mirrors, warnings } = await settingsOf(mavenSettings("{s3cret=}"), env);
    expect(mirrors.map(({ tool }) => tool)).toEqual(["npm"]);
    expect(warnings).toEqual([
      expect.stringContaining("encrypted"),
      expect.stringContaining("not an HTTP address"),
    ]);
    expect(warnings.join()).not.toContain("s3cret");
  });

  test("never leave a login in a mirror's address", async () => {
    const HOME = homeWith();
    const property = fc.asyncProperty(
      fc.string({ minLength: 1 }),
      fc.string(),
      async (user, password) => {
        const PUB_HOSTED_URL = `https://${encodeURIComponent(user)}:${encodeURIComponent(password)}@pub.example/a`;
        const { mirrors } = await readUserSettings({ HOME, PUB_HOSTED_URL }, expect.fail);
        expect(mirrors).toMatchObject([
          { url: "https://pub.example/a/", authorization: basic(`${user}:${password}`) },
        ]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

test.for([
  [["*", "central"], "1"],
  [["snapshots", "external:*"], "1"],
  [["*,!central"], undefined],
  [["external:http:*"], undefined],
] as const)("of mirrors for %j, Gradle takes the one that Maven would", ([patterns, expected]) => {
  const mirrors = patterns.map((serves, at) => ({ tool: "maven" as const, serves, url: `${at}` }));
  expect(addressesOf({ mirrors }).gradle).toBe(expected);
});

test("Java is given a HOME with a space in it as one option", () => {
  const { env } = homeSettings("/my runs/home", { mirrors: [], preferOffline: false });
  expect(env.JAVA_TOOL_OPTIONS).toContain('"-Duser.home=/my runs/home"');
});

test("the relay passes on downloads from below the mirror's path, and nothing else", async () => {
  const authorization = "Bearer s3cret";
  const mirror = await startMirror({ authorization });
  mirror.files["@ours%2fkit"] = { tarball: `${mirror.url}kit.tgz` };
  const relay = await relayFor(
    { tool: "npm", serves: "", url: mirror.url, authorization },
    homeWith(),
  );

  expect(await (await fetch(`${relay}@ours%2fkit`)).json()).toEqual({ tarball: `${relay}kit.tgz` });
  const missing = await fetch(`${relay}absent`);
  expect([missing.status, await missing.text()]).toEqual([404, ""]);
  const refused = [
    fetch(`${relay}kit`, { method: "PUT" }),
    fetch(new URL("/kit", relay)),
    fetch(`${relay}..%2fadmin`),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 403]);
  expect(mirror.requests).toHaveLength(2);
});

describe("a cache", () => {
  const [suite] = findSuites("spring-jsp", plugins);
  const folderOf = (path: string, addresses = {}) => {
    const script = [
      ...suite.script,
      [{ actions: [{ verb: "write" as const, path, content: "changed" }] }],
    ];
    return cachesOf({ ...suite, script }, { home: "/cache", locate: () => undefined, addresses })[0]
      .folder;
  };

  test("is another one when a build file or the mirror changes, and the same when a source does", () => {
    expect(folderOf("src/A.java")).toBe(folderOf("src/B.java"));
    expect(folderOf("pom.xml")).not.toBe(folderOf("src/A.java"));
    expect(folderOf("src/A.java", { maven: "elsewhere" })).not.toBe(folderOf("src/A.java"));
  });

  test("keeps what Maven downloaded, and not the solution that it installed", async () => {
    const files = [
      "lib/1/lib-1.jar",
      "lib/1/_remote.repositories",
      "todo/maven-metadata-local.xml",
      "todo/1/todo-1.war",
    ];
    const home = homeWith(Object.fromEntries(files.map((path) => [`.m2/repository/${path}`, "x"])));
    await harvest("maven", home, join(home, "shared"));
    expect(readdirSync(join(home, "shared"), { recursive: true })).toEqual([
      "lib",
      "lib/1",
      "lib/1/lib-1.jar",
    ]);
  });

  test("keeps Gradle's empty folders, and leaves its dependencies where they are", async () => {
    const home = homeWith({ ".gradle/caches/modules-2/lib.jar": "x" });
    mkdirSync(join(home, ".gradle/caches/transforms/empty"), { recursive: true });
    const shared = join(home, "shared");
    await harvest("gradle", home, shared);
    const folders = createFolders(join(home, "session"));
    const sandbox = unconfinedSandbox({ folders, environment: {}, readable: [], hidden: [] });
    expect(await layOver("gradle", shared, sandbox)).toEqual({ GRADLE_RO_DEP_CACHE: shared });
    const laid = readdirSync(join(folders.home, ".gradle/caches"), { recursive: true });
    expect(laid).toEqual(["transforms", "transforms/empty"]);
  });

  test("is warmed on the script's files after its edits, and on none outside the workspace", () => {
    const actions = [
      { verb: "write", path: "./a", content: "one two" },
      { verb: "edit", path: "a", old: "two", new: "$&" },
      { verb: "write", path: "b/../../c", content: "" },
    ] as const;
    const files = solutionOf({ startingFiles: {}, script: [[{ actions: [...actions] }]] });
    expect(files).toEqual({ a: { base64: btoa("one $&"), executable: false } });
  });
});

test("Java in an image trusts the bundle that other tools there trust", async () => {
  const bundle = rootCertificates.slice(0, 2);
  const home = homeWith({ "bundle.pem": bundle.join("\n"), "empty.pem": "" });
  const warnings: string[] = [];
  async function storeFor(file: string, inImage: boolean) {
    const env = { HOME: home, SSL_CERT_FILE: join(home, file) };
    const warn = (message: string) => warnings.push(message);
    const options = { env, path: "", cacheHome: home, inImage, warn };
    return (await publicConnections(options)).javaTrustStore;
  }
  const store = await storeFor("bundle.pem", true);
  expect(bundle.map((pem) => store?.includes(new X509Certificate(pem).raw))).toEqual([true, true]);
  expect(await storeFor("bundle.pem", false)).toBeUndefined();
  expect(await storeFor("empty.pem", true)).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining("empty.pem holds no certificate")]);
});

test.runIf(process.platform === "linux")("an image is kept while its holder lives", async () => {
  const ended = spawnSync("true").pid;
  const home = homeWith({ [`image-holds/sha256-bb.${ended}`]: "" });
  for (const digest of ["sha256:aa", "sha256:bb"]) {
    mkdirSync(imageFolder(home, digest), { recursive: true });
    utimesSync(imageFolder(home, digest), 0, 0);
  }
  holdImage(home, "sha256:aa");
  await removeUnusedImages(home, () => [], 0);
  expect(readdirSync(join(home, "images"))).toEqual(["sha256-aa"]);
  expect(readdirSync(join(home, "image-holds"))).toEqual([`sha256-aa.${process.pid}`]);
});
