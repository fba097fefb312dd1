// Every end-to-end test gets its folders, environment and clean-up from here.
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { removeTree } from "../../packages/sandbox/src/workspace/remove.ts";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(REPO, "bin", "dhelix-e2e.mjs");

export type Project = ReturnType<typeof createProject>;

interface CliOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/**
 * A user's folder with a scratch HOME and state folder, and an environment that holds no key.
 * Values in `files` that are not text are written as JSON, which is also YAML. Tests that share one give `whenDone`.
 */
export function createProject(
  files: Record<string, unknown> = {},
  {
    name = "project",
    uid = undefined as number | undefined,
    becomeUser = [] as string[],
    whenDone = onTestFinished,
  } = {},
) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "e2e-")));
  const [dir, home, state] = [name, "home", "state"].map((folder) => join(root, folder));
  for (const folder of [dir, home]) mkdirSync(folder);
  const env = { PATH: process.env.PATH, HOME: home, DHELIX_E2E_HOME: state };
  // Another user may be unable to read the repository, and gets a copy: see users.ts.
  const bin = uid === undefined ? BIN : join(root, "installed", "bin", "dhelix-e2e.mjs");
  const started = new Set<ReturnType<typeof spawn>>();
  const cleanups: (() => unknown)[] = [];

  function write(more: Record<string, unknown>) {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      const isRaw = typeof content === "string" || content instanceof Uint8Array;
      writeFileSync(join(dir, path), isRaw ? content : JSON.stringify(content, null, 2));
    }
  }

  /** Starts the built CLI. `output` fills as it runs. */
  function start(args: string[], options: CliOptions = {}) {
    const startedAt = performance.now();
    const [program, ...words] = [...becomeUser, process.execPath, bin, ...args];
    const child = spawn(program, words, {
      ...(becomeUser.length === 0 && { uid, gid: uid }),
      cwd: options.cwd ?? dir,
      env: { ...env, ...options.env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    started.add(child);
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    const done = new Promise<{ code: number | null; stdout: string; stderr: string; ms: number }>(
      (resolve) => {
        child.on("close", (code) =>
          resolve({ code, ...output, ms: performance.now() - startedAt }),
        );
      },
    );
    return { child, output, done };
  }

  const cli = (args: string[], options?: CliOptions) => start(args, options).done;

  /** `run --json`, with the report parsed and its first session at hand. */
  async function run(args: string[], options?: CliOptions) {
    const result = await cli(["run", "--json", ...args], options);
    if (result.stdout === "") {
      throw new Error(`run printed no report (exit ${result.code}):\n${result.stderr}`);
    }
    const report = JSON.parse(result.stdout);
    return { ...result, report, session: report.sessions[0] };
  }

  whenDone(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    for (const child of started) child.kill("SIGKILL");
    await removeTree(root);
  });
  write(files);
  return {
    root,
    bin,
    uid,
    dir,
    home,
    state,
    env,
    write,
    start,
    cli,
    run,
    read: (path: string) => readFileSync(join(dir, path), "utf8"),
    /** Runs before the folders are removed. */
    onCleanup: (cleanup: () => unknown) => cleanups.push(cleanup),
  };
}

/** The files of a suite with a script; run it with `SCRIPTED`. */
export function scriptedSuite(
  turns: { steps: unknown[]; prompt?: string; checks?: unknown[] }[],
  more: object = {},
) {
  return {
    "suite.yaml": {
      id: "sample",
      script: "./script.yaml",
      turns: turns.map(({ prompt, checks }, index) => ({
        prompt: prompt ?? `Do step ${index}.`,
        checks,
      })),
      ...more,
    },
    "script.yaml": { turns: turns.map(({ steps }) => ({ steps })) },
  };
}

export const SAMPLE = ["--suite", "suite.yaml", "--agent", "reference"];
export const SCRIPTED = [...SAMPLE, "--mode", "scripted"];

export function eventsOf(session: { dir: string }) {
  return readFileSync(join(session.dir, "events.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
