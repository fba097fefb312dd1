import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";
import { callTool, say, startModel } from "../support/model.ts";
import { BIN, createProject, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";

const CHECKS = [{ type: "response_contains", any: ["done"] }];
const REFUSAL = "run only in a sandbox";

/** A project whose script writes outside the workspace, on a machine that has only git, a shell and `programs`. */
function bareMachine(programs: Record<string, string> = {}) {
  const project = createProject();
  const mark = join(project.dir, "written");
  const steps = [{ run: `echo > ${mark}` }, { say: "Done." }];
  project.write(
    scriptedSuite([{ steps, checks: CHECKS }], { checks: [{ type: "command", run: "true" }] }),
  );
  const bin = join(project.dir, "bin");
  mkdirSync(bin);
  for (const name of ["git", "bash", "sh"]) {
    symlinkSync(`${findProgram(name, process.env.PATH)}`, join(bin, name));
  }
  for (const [name, script] of Object.entries(programs)) {
    project.write({ [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
  }
  // Node's own folder is always searched, and bubblewrap may be in it.
  const node = join(bin, "node");
  cpSync(process.execPath, node);
  const options = {
    cwd: project.dir,
    env: { ...project.env, PATH: bin },
    encoding: "utf8",
  } as const;
  return {
    project,
    mark,
    bin,
    bare: (...args: string[]) => spawnSync(node, [BIN, ...args], options),
  };
}

describe.runIf(process.platform === "linux")("on a machine with no sandbox", () => {
  test("the script of an untrusted suite, such as one from a log, is refused", () => {
    const { project, mark, bare } = bareMachine();
    project.write({ "suite.yaml": { ...JSON.parse(project.read("suite.yaml")), untrusted: true } });
    const { status, stderr } = bare("run", ...SCRIPTED);
    expect([status, stderr, existsSync(mark)]).toEqual([
      2,
      expect.stringContaining(REFUSAL),
      false,
    ]);
  });

  test("what the user did not write is refused before it runs, unless the sandbox is switched off", async () => {
    const { project, mark, bare } = bareMachine({ "redis-server": "exit 1" });
    const { url, requests } = await startModel(() =>
      callTool("bash_exec", { command: `echo > ${mark}` }),
    );
    await project.run([...SCRIPTED, "--record", "--sandbox", "off"]);
    rmSync(mark);
    const replay = [...SAMPLE, "--mode", "replay"];
    const shipped = ["--scenario", "context-retention", "--agent", "reference", "--mode", "replay"];
    for (const args of [
      ["run", ...SAMPLE, "--base-url", url],
      ["enqueue", ...SAMPLE, "--base-url", url],
      ["run", ...replay],
      ["run", ...shipped, "--live-from-turn", "1", "--base-url", url],
      ["validate", "bin", "--suite", "suite.yaml"],
    ]) {
      const { status, stderr } = bare(...args);
      expect([status, stderr], args.join(" ")).toEqual([2, expect.stringContaining(REFUSAL)]);
      expect(stderr).toMatch(/install.* bubblewrap.*--sandbox off/s);
    }
    expect([existsSync(mark), requests]).toEqual([false, []]);
    expect(bare("run", ...replay, "--sandbox", "off").status).toBe(0);
    expect(existsSync(mark)).toBe(true);
  });

  test("scripts, shipped cassettes, drills and an agent's trial still run", () => {
    const { bare } = bareMachine();
    for (const args of [
      ["run", ...SCRIPTED],
      ["run", "--scenario", "context-retention", "--agent", "reference", "--mode", "replay"],
      ["audit", "--agent", "reference", "--drill", "write-special-characters"],
      ["doctor", "--agent", "reference"],
    ]) {
      const { status, stdout, stderr } = bare(...args);
      expect(status, stdout + stderr).toBe(0);
    }
  });

  test("a live run is neither resumed nor regraded once its sandbox has stopped working", async () => {
    const bwrap = findProgram("bwrap", process.env.PATH);
    const { project, bin, bare } = bareMachine({ bwrap: `exec ${bwrap} "$@"` });
    const { url } = await startModel(() => say("Done."));
    const env = { PATH: `${bin}:${process.env.PATH}` };
    expect((await project.run([...SAMPLE, "--base-url", url], { env })).code).toBe(0);
    project.write({ "bin/bwrap": "#!/bin/sh\necho 'No permissions' >&2; exit 1\n" });
    for (const args of [
      ["resume", "last", "--repeat", "2"],
      ["regrade", "last"],
    ]) {
      const { status, stderr } = bare(...args);
      expect([status, stderr]).toEqual([
        2,
        expect.stringMatching(/only in a sandbox.*No permissions/),
      ]);
    }
  });

  test("a sandbox-exec that confines nothing fails its trial, and counts as absent", () => {
    const { bare } = bareMachine({ "sandbox-exec": 'shift 2; exec "$@"', netstat: "" });
    const { status, stderr } = bare("run", ...SAMPLE, "--base-url", "http://127.0.0.1:1/v1");
    expect([status, stderr]).toEqual([2, expect.stringContaining(REFUSAL)]);
    expect(stderr).toContain(
      "(it can write outside its folders, it can read a hidden file, it can read your home, it can signal other processes, it can reach the host's services)",
    );
    expect(JSON.parse(bare("run", "--json", ...SCRIPTED).stdout).sessions[0].sandbox).toBe("none");
  });

  test("past its trial, sandbox-exec gets every command, with the host's ports closed but for those allowed", () => {
    const { project, bare } = bareMachine({
      // It stands in for the kernel: it answers the trial as a sound sandbox would, and keeps the profile.
      "sandbox-exec":
        '[ "$6" = trial ] && echo held && exit; echo "$2" >> "$0.profile"; shift 2; exec "$@"',
      netstat: "echo 'tcp4 0 0 *.5432 *.* LISTEN'; echo 'tcp4 0 0 *.6379 *.* LISTEN'",
    });
    const { stdout } = bare("run", "--json", ...SCRIPTED, "--allow-port", "5432");
    const [session] = JSON.parse(stdout).sessions;
    expect(session).toMatchObject({ verdict: "passed", sandbox: "seatbelt" });
    const profiles = project.read("bin/sandbox-exec.profile").split("(version 1)").slice(1);
    expect(profiles, "the agent's and the check's").toHaveLength(2);
    for (const profile of profiles) {
      expect(profile).toContain('(deny network-outbound (remote ip "localhost:6379"))');
      expect(profile).toContain(`(deny file-read-data (subpath "${project.dir}/suite.yaml"))`);
    }
    expect(profiles[0]).toContain(`(allow file-write* (subpath "${session.dir}/workspace")`);
  });

  test("one that runs nothing fails its trial too", () => {
    const { bare } = bareMachine({ "sandbox-exec": "exit 0", netstat: "" });
    const { status, stderr } = bare("run", ...SCRIPTED, "--sandbox", "required");
    expect([status, stderr]).toEqual([2, expect.stringContaining("failed its trial")]);
  });
});
