import { execa } from "execa";
import { needsOf } from "../domain/components.ts";
import type { Suite } from "../domain/suite.ts";
import { chooseSandbox } from "../sandbox/choose.ts";
import { findProgram } from "../sandbox/environment.ts";
import { installHint } from "./install-hints.ts";

const MIN_JAVA = 17;
const VERSION_TIMEOUT_MS = 20_000;

export interface Finding {
  name: string;
  ok: boolean;
  /** What was found, or what goes without it. */
  detail: string;
  fix?: string;
}

export interface StackReadiness {
  id: string;
  ready: boolean;
  needs: (Finding & { component?: string })[];
}

/** macOS has a `java` that only offers to install one. */
async function examineJava(name: string, program: string): Promise<Finding> {
  const { all } = await execa(program, ["-version"], {
    all: true,
    reject: false,
    timeout: VERSION_TIMEOUT_MS,
  });
  const version = Number(/(?:version "|^javac )(?:1\.)?(\d+)/m.exec(all ?? "")?.[1]);
  if (version >= MIN_JAVA) return { name, ok: true, detail: `${program} (${version})` };
  const detail = Number.isNaN(version)
    ? `${program} does not run`
    : `${program} is version ${version}`;
  return { name, ok: false, detail, fix: installHint(name) };
}

async function examine(name: string, path: string | undefined, loss = ""): Promise<Finding> {
  const program = findProgram(name, path);
  if (program === undefined) {
    return { name, ok: false, detail: `not on PATH${loss}`, fix: installHint(name) };
  }
  return /^javac?$/.test(name) ? examineJava(name, program) : { name, ok: true, detail: program };
}

async function examineSandbox(path: string | undefined): Promise<Finding> {
  const { warning } = await chooseSandbox("auto", path, "isolated");
  if (warning === undefined) {
    return { name: "sandbox", ok: true, detail: "bubblewrap, with network namespaces" };
  }
  const onLinux = findProgram("bwrap", path)
    ? "allow unprivileged user namespaces"
    : installHint("bwrap");
  return {
    name: "sandbox",
    ok: false,
    detail: warning,
    fix: process.platform === "linux" ? onLinux : "run on Linux",
  };
}

/** What every suite draws on. */
export function diagnoseMachine(path: string | undefined): Promise<Finding[]> {
  const redis = findProgram("valkey-server", path) ? "valkey-server" : "redis-server";
  return Promise.all([
    { name: "node", ok: true, detail: `${process.execPath} (${process.versions.node})` },
    examine("git", path, "; every workspace is a repository"),
    examineSandbox(path),
    examine(redis, path, "; `enqueue` needs it or --redis, and `run` does not"),
  ]);
}

export async function diagnoseStacks(
  stacks: readonly Suite[],
  path: string | undefined,
): Promise<StackReadiness[]> {
  const programs = [...new Set(stacks.flatMap(needsOf).map(({ program }) => program))];
  const findings = await Promise.all(programs.map((program) => examine(program, path)));
  return stacks.map((stack) => {
    const needs = needsOf(stack).flatMap(({ program, component }) =>
      findings.filter(({ name }) => name === program).map((finding) => ({ ...finding, component })),
    );
    return { id: stack.id, ready: needs.every(({ ok }) => ok), needs };
  });
}
