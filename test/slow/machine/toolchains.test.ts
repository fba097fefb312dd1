import { execFileSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../../packages/sandbox/src/confinement/environment.ts";
import { leaveOnly, MEANS } from "../../support/layers.ts";
import { createProject, eventsOf, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const DONE = { say: "Done." };

/** This is not Flutter. It has the name, the layout, and the writes and reads that Flutter's source shows. */
const STAND_IN = `#!/bin/sh
set -e
root=$(dirname "$(readlink -f "$0")")/..
echo "$*" >> "$root/bin/cache/engine.stamp.tmp"
cat "$root/bin/cache/engine.stamp.tmp" > "$root/bin/cache/engine.stamp"
: > "$root/bin/cache/lockfile"
cat "$root/bin/cache/dart-sdk/version" "$root/../pub-cache/args/pubspec.yaml" "$root/bin/cache/engine.stamp"
echo "$FLUTTER_STORAGE_BASE_URL"
`;

const PACKAGED_TOOL = `#!/bin/sh
cd "$(dirname "$(readlink -f "$0")")/.." && : > stamp && cat lib/text
`;

const SYSTEM_PYTHON = "/usr/bin/python3";
const PYTHON_AGENT = `
import json, sys, urllib.request
gateway, token, prompt = sys.argv[1:]
body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}]}).encode()
request = urllib.request.Request(gateway + "/v1/chat/completions", body, {"authorization": "Bearer " + token})
print(json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"])
`;

function withStandIn(user: string, suite: object) {
  const project = projectOf(user, {
    ...suite,
    "../sdk/bin/flutter": STAND_IN,
    "../sdk/bin/cache/dart-sdk/version": "3\n",
    "../sdk/packages/flutter_tools/.dart_tool/package_config.json": {
      packages: [{ rootUri: "../../../../pub-cache/args" }],
    },
    "../pub-cache/args/pubspec.yaml": "name: args\n",
  });
  chmodSync(join(project.root, "sdk/bin/flutter"), 0o755);
  mkdirSync(join(project.root, "links"));
  symlinkSync(join(project.root, "sdk/bin/flutter"), join(project.root, "links/flutter"));
  project.handOver();
  const pathWith = (...folders: string[]) =>
    [...folders.map((name) => join(project.root, name)), process.env.PATH].join(":");
  return { project, pathWith };
}

describe.runIf(process.platform === "linux").each(USERS)("for %s", (user) => {
  test.each(MEANS)("a toolchain writes to a layer of its own, made of %s", async (means) => {
    const checks = [
      {
        type: "file_contains",
        path: "said",
        substring: "name: args\nfirst\nsecond\nhttps://storage.example",
      },
      { type: "command", run: "flutter check > said && ! grep first said" },
    ];
    const turns = [{ steps: [{ run: "flutter first; flutter second > said" }, DONE], checks }];
    const { project, pathWith } = withStandIn(
      user,
      scriptedSuite(turns, { requires: ["flutter"] }),
    );
    const PATH = `${leaveOnly(means, project.root)}:${pathWith("links")}`;
    const { session, stderr } = await project.run(SCRIPTED, {
      env: { PATH, FLUTTER_STORAGE_BASE_URL: "https://storage.example" },
    });
    expect(session.verdict, stderr).toBe("passed");
    expect(readdirSync(join(project.root, "sdk/bin/cache"))).toEqual(["dart-sdk"]);
  });

  test("programs of rustup and pyenv are found in their usual folders, and run", async () => {
    // Like the real proxies and shims, these find their versions through a variable when HOME is another.
    const checks = [
      { type: "command", run: 'test "$(cargo)" = rust && test "$(venv/bin/python)" = python' },
    ];
    const makeVenv = 'mkdir -p venv/bin && ln -s "$(python3 where)" venv/bin/python';
    const project = projectOf(user, {
      ...scriptedSuite([{ steps: [{ run: makeVenv }, DONE], checks }], { requires: ["cargo"] }),
      "../home/.cargo/bin/cargo": '#!/bin/sh\ncat "$RUSTUP_HOME/toolchain"',
      "../home/.rustup/toolchain": "rust",
      "../home/.pyenv/shims/python3": '#!/bin/sh\necho "$PYENV_ROOT/versions/3/python"',
      "../home/.pyenv/versions/3/python": "#!/bin/sh\necho python",
    });
    execFileSync("chmod", ["-R", "+x", project.home]);
    const PATH = `${project.home}/.cargo/bin:${project.home}/.pyenv/shims:/usr/bin:/bin`;
    const { session, stderr } = await project.run(SCRIPTED, { env: { PATH } });
    expect(session.verdict, stderr).toBe("passed");
  });

  test("a program of nvm's finds its package, and writes there in private", async () => {
    const version = "../home/.nvm/versions/node/v1";
    const checks = [{ type: "file_contains", path: "said", substring: "from the package" }];
    const project = projectOf(user, {
      ...scriptedSuite([{ steps: [{ run: "tool > said" }, DONE], checks }], { requires: ["tool"] }),
      [`${version}/lib/node_modules/tool/bin/cli`]: PACKAGED_TOOL,
      [`${version}/lib/node_modules/tool/lib/text`]: "from the package",
    });
    const bin = join(project.dir, version, "bin");
    mkdirSync(bin);
    symlinkSync("../lib/node_modules/tool/bin/cli", join(bin, "tool"));
    chmodSync(join(bin, "tool"), 0o755);
    const { session, stderr } = await project.run(SCRIPTED, {
      env: { PATH: `${bin}:/usr/bin:/bin` },
    });
    expect(session.verdict, stderr).toBe("passed");
    expect(readdirSync(join(bin, "../lib/node_modules/tool")).sort()).toEqual(["bin", "lib"]);
  });

  test.runIf(existsSync(SYSTEM_PYTHON))("an agent in a venv on a pyenv Python runs", async () => {
    const checks = [{ type: "response_contains", any: ["done"] }];
    const project = projectOf(user, {
      ...scriptedSuite([{ steps: [DONE], checks }]),
      "mine/agent.yaml": {
        id: "mine",
        command: ["agent", "{gateway}", "{token}", "{prompt}"],
      },
    });
    const version = join(project.home, ".pyenv/versions/3");
    const python = join(version, "bin/python3");
    cpSync(realpathSync(SYSTEM_PYTHON), python);
    symlinkSync("/usr/lib", join(version, "lib"));
    const venv = join(project.home, "venv");
    execFileSync(python, ["-m", "venv", "--without-pip", venv]);
    writeFileSync(join(venv, "bin/agent"), `#!${venv}/bin/python\n${PYTHON_AGENT}`, {
      mode: 0o755,
    });
    project.handOver();
    const args = ["--suite", "suite.yaml", "--agent", "mine/agent.yaml", "--mode", "scripted"];
    const env = { PATH: `${venv}/bin:/usr/bin:/bin` };
    const { session, stderr } = await project.run(args, { env });
    expect(session.verdict, stderr).toBe("passed");
  });
});

test("all that is missing or broken is named at once, before any turn, and is never the agent's failure", async () => {
  const turns = [{ steps: [DONE], checks: [{ type: "response_contains", any: ["done"] }] }];
  const { project, pathWith } = withStandIn(USERS[0], {
    ...scriptedSuite(turns, {
      requires: ["no-such-tool"],
      components: { app: { requires: ["flutter"] }, server: { requires: ["gradle"] } },
      checks: [
        { type: "build", component: "app", run: "flutter build bundle", artifacts: ["out"] },
        { type: "build", component: "server", run: "gradle jar", artifacts: ["out"] },
      ],
    }),
    "../links2/gradle": "#!/bin/sh\necho 'JAVA_HOME is not set' >&2; exit 1",
    "../android/licenses/android-sdk-license": "",
  });
  chmodSync(join(project.root, "links2/gradle"), 0o755);
  const env = { PATH: pathWith("links", "links2") };
  const refused = await project.cli(["run", ...SCRIPTED], { env });
  expect(refused.code).toBe(2);
  expect(refused.stderr).toContain("no-such-tool, not found on PATH");
  expect(refused.stderr).toContain("flutter (for app), which finds no Android SDK");
  expect(refused.stderr).toMatch(
    /gradle \(for server\), which exited with code 1 .*JAVA_HOME is not set/,
  );

  const { session } = await project.run([...SCRIPTED, "--allow-unverified"], { env });
  expect(session.verdict).toBe("unverified");
  expect(eventsOf(session).filter(({ result }) => result?.verdict === "failed")).toEqual([]);

  const withSdk = { ...env, ANDROID_SDK_ROOT: join(project.root, "android") };
  const doctor = await project.cli(["doctor", "--stack", "flutter-webview", "--json"], {
    env: withSdk,
  });
  expect(JSON.parse(doctor.stdout).stacks[0].needs.slice(1, 3)).toMatchObject([
    { name: "gradle", ok: false, detail: expect.stringContaining("JAVA_HOME is not set") },
    { name: "flutter", ok: true },
  ]);
});

const STACKS = {
  go: {
    requires: ["go"],
    warm: "go mod tidy",
    files: {
      "go.mod": "module example.com/sample\ngo 1.21\nrequire github.com/google/uuid v1.6.0\n",
      "ids/ids.go":
        'package ids\n\nimport "github.com/google/uuid"\n\nfunc Length() int {\n\treturn len(uuid.Nil)\n}\n',
      "ids/ids_test.go":
        'package ids\n\nimport "testing"\n\nfunc TestLength(t *testing.T) {\n\tif Length() != 16 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    checks: ["tests", "coverage"].map((type) => ({
      type,
      run: "go test -mod=mod -json -coverprofile=cover.out ./...",
      ...(type === "tests"
        ? { report: "stdout" }
        : { report: "cover.out", min: 100, sources: ["ids/ids.go"] }),
    })),
  },
  cargo: {
    requires: ["cargo"],
    warm: "cargo fetch",
    files: {
      "Cargo.toml":
        '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
      "src/main.rs": 'fn main() { assert_eq!(itoa::Buffer::new().format(7), "7"); }\n',
    },
    checks: [{ type: "command", run: "cargo run" }],
  },
  pip: {
    requires: ["python3"],
    warm: "python3 -m pip wheel -r requirements.txt",
    files: { "requirements.txt": "six==1.16.0\n" },
    checks: [
      {
        type: "command",
        run: "python3 -m pip install --target lib -r requirements.txt && test -e lib/six.py",
      },
    ],
  },
};

// These use the machine's own toolchains and package registries.
describe.each(Object.entries(STACKS))("%s", (kind, { requires, warm, files, checks }) => {
  test.runIf(findProgram(requires[0], process.env.PATH))(
    "builds from a warm cache, with no network",
    { timeout: 400_000 },
    async () => {
      const steps = [
        ...Object.entries(files).map(([path, content]) => ({ write: { path, content } })),
        DONE,
      ];
      const more = {
        requires,
        checks,
        warm: { [kind]: { run: warm } },
        limits: { commandTimeout: "5m" },
      };
      const project = createProject(scriptedSuite([{ steps }], more));
      const own = Object.entries(process.env).filter(([name]) =>
        /_proxy$|^SSL_CERT_|^PIP_(CERT|INDEX_URL)$|^GOPROXY$|^RUSTUP_|^PYENV_/i.test(name),
      );
      for (const name of [".rustup", ".pyenv"].filter((one) => existsSync(join(homedir(), one)))) {
        symlinkSync(join(homedir(), name), join(project.home, name));
      }
      const env = Object.fromEntries(own);
      const warmed = await project.cli(["warm", "--suite", "suite.yaml"], { env });
      expect(warmed.code, warmed.stderr).toBe(0);
      const { session, stderr } = await project.run([...SCRIPTED, "--network", "none"], { env });
      expect(session.verdict, stderr).toBe("passed");
    },
  );
});

test("Flutter 3.38 is held to need the NDK, and is told where it is", async () => {
  const project = createProject({
    "bin/flutter": "#!/bin/sh\necho 'Flutter 3.38.5 • channel stable'",
    "../android/licenses/android-sdk-license": "",
    "../ndk/source.properties": "",
  });
  chmodSync(join(project.dir, "bin/flutter"), 0o755);
  const flutterWith = async (more: object) => {
    const PATH = `${join(project.dir, "bin")}:/usr/bin:/bin`;
    const env = { PATH, ANDROID_HOME: join(project.root, "android"), ...more };
    const { stdout } = await project.cli(["doctor", "--stack", "flutter-webview", "--json"], {
      env,
    });
    return JSON.parse(stdout).stacks[0].needs.find(({ name }) => name === "flutter");
  };
  expect((await flutterWith({})).detail).toContain("no Android NDK");
  expect((await flutterWith({ ANDROID_NDK_HOME: join(project.root, "ndk") })).ok).toBe(true);
});
