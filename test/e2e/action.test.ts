import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject, REPO } from "../support/project.ts";

const [install] = parse(readFileSync(join(REPO, "action.yml"), "utf8")).runs.steps;
const says = (name: string) => `echo ${name} "$@"`;
const APT = { "apt-get": says("apt-get") };
const USER = { id: "echo 1001" };
const SUDO = { sudo: 'shift; [ "$1" = true ] || echo sudo "$@"', sysctl: "echo 1" };
const LIFT = "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0";

test.each([
  [
    "Ubuntu",
    { ...USER, ...SUDO, ...APT },
    ["sudo apt-get update", "sudo apt-get install -y bubblewrap", LIFT],
  ],
  ["a runner that has bubblewrap", { ...USER, ...SUDO, ...APT, bwrap: "" }, [LIFT]],
  [
    "a container as root",
    { id: "echo 0", ...APT },
    ["apt-get update", "apt-get install -y bubblewrap"],
  ],
  ["a container with no sudo", { ...USER, ...APT }, []],
])("the Action's install step does what it can on %s", (_, programs, commands) => {
  const { dir, write } = createProject();
  for (const [name, script] of Object.entries(programs)) {
    write({ [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(dir, name), 0o755);
  }
  const options = { env: { PATH: dir }, encoding: "utf8" } as const;
  const { status, stdout } = spawnSync(
    "/bin/bash",
    ["--norc", "-eo", "pipefail", "-c", install.run],
    options,
  );
  expect([status, stdout.split("\n").filter(Boolean)]).toEqual([0, commands]);
});
