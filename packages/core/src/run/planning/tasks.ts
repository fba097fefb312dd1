/** Probes and tasks take part of their content from the command line and the environment. */

import { InputError, mapStrings, sha256, shellLine } from "@dhelix-e2e/base";
import { DURATION_HINT, MAX_TIMER_MS, parseDuration } from "@dhelix-e2e/base/input";
import { ROUND_TRIP_CHECKS } from "../../checks/protocol.ts";
import { isSourceFile } from "../../checks/task.ts";
import { emptySuite, type Suite, testsConformance } from "../../domain/suite.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { findSuites } from "../../suite/catalog.ts";
import type { RunRequest, Shell } from "../options/request.ts";
import { resolveRepository } from "./repository.ts";

const REPOSITORY_TASK = "architecture-doc";
const BUNDLE = "source.bundle";
const SOURCES_NEEDED = 3;
const PROBE_TIMEOUT_MS = 2 * 60_000;
const TASK_TIMEOUT_MS = 10 * 60_000;

function customTask(prompt: string): Suite {
  if (prompt.trim() === "") {
    throw new InputError("The task is empty.", 'Write it like --task "List the files here."');
  }
  // Two tasks must not share a cassette.
  const id = `task-${sha256(prompt).slice(0, 8)}`;
  const types = ["protocol_events", ...ROUND_TRIP_CHECKS.map(({ type }) => type), "reply_given"];
  return {
    ...emptySuite(id, "task"),
    description: "A custom task",
    flags: ["--task", prompt],
    turns: [{ name: "task", prompt, checks: [] }],
    checks: types.map((type) => ({ type })),
  };
}

/** What `--probe`, `--task` and `--repo` select. */
export function probesAndTasks({ probes = [], task, repo }: RunRequest, plugins: Plugins): Suite[] {
  return [
    ...probes.flatMap((id) => findSuites(id, plugins, "probe")),
    ...(task === undefined || task === REPOSITORY_TASK ? [] : [customTask(task)]),
    ...(task === REPOSITORY_TASK || repo !== undefined ? findSuites(REPOSITORY_TASK, plugins) : []),
  ];
}

async function withRepository(suite: Suite, repo: string, cwd: string): Promise<Suite> {
  const { location, revision, local } = await resolveRepository(repo, cwd);
  const sources = local?.files.filter(isSourceFile) ?? [];
  if (local && sources.length < SOURCES_NEEDED) {
    const problem = `${location} has ${sources.length} source files at ${revision}, and the agent must read ${SOURCES_NEEDED}.`;
    throw new InputError(problem, "Commit more, or choose another repository.");
  }
  const [file1, file2, file3] = sources;
  const source = local ? BUNDLE : shellLine([location]);
  const values: Record<string, string | undefined> = { source, revision, file1, file2, file3 };
  const fill = (text: string): string =>
    text.replace(/\{(\w+)\}/g, (whole, key: string) => values[key] ?? whole);
  const flags = ["--suite", suite.id, "--repo", `${location}#${revision}`];
  const filled = { ...mapStrings(suite, fill), flags };
  // The script must name files, and those of a remote repository are not known yet.
  if (!local) return { ...filled, script: undefined };
  const bundle = { base64: local.bundle.toString("base64"), executable: false };
  return { ...filled, startingFiles: { [BUNDLE]: bundle } };
}

function withTimeout(suite: Suite, { E2E_TIMEOUT: given }: NodeJS.ProcessEnv): Suite {
  const usual =
    suite.limits.turnTimeoutMs ?? (suite.kind === "probe" ? PROBE_TIMEOUT_MS : TASK_TIMEOUT_MS);
  const turnTimeoutMs = given ? parseDuration(given) : usual;
  if (turnTimeoutMs === undefined || turnTimeoutMs > MAX_TIMER_MS) {
    throw new InputError(
      `E2E_TIMEOUT is "${given}", which is not a duration of up to 24d.`,
      DURATION_HINT,
    );
  }
  return { ...suite, limits: { ...suite.limits, turnTimeoutMs } };
}

/** Resolves the repository, once for the whole run, and sets time limits. Other suites stay as they are. */
export async function completeTasks(
  suites: readonly Suite[],
  { repo, task, suites: named = [] }: RunRequest,
  { env, cwd }: Shell,
): Promise<Suite[]> {
  const completed: Suite[] = [];
  for (const suite of suites) {
    if (suite.selector !== REPOSITORY_TASK) completed.push(suite);
    else if (repo !== undefined) completed.push(await withRepository(suite, repo, cwd));
    else if (task === REPOSITORY_TASK || named.includes(REPOSITORY_TASK)) {
      throw new InputError(
        `${REPOSITORY_TASK} needs a repository.`,
        "Give its folder or URL with --repo.",
      );
    }
  }
  return completed.map((suite) => (testsConformance(suite) ? withTimeout(suite, env) : suite));
}
