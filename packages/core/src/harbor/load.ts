/** Makes a suite of a task's folder. The task is a stranger's, so nothing outside its folder is read. */
import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, sha256, unique } from "@dhelix-e2e/base";
import { MAX_TIMER_MS, readTextFile } from "@dhelix-e2e/base/input";
import type { Script } from "@dhelix-e2e/fixtures";
import { type FrozenFiles, freezeFolder, isWithin } from "@dhelix-e2e/sandbox/workspace";
import type { HarborStep, HarborTask, HealthCheck } from "../domain/harbor-task.ts";
import { emptySuite, type Suite } from "../domain/suite.ts";
import { SOLVE_SCRIPT, solutionOf, TEST_SCRIPT } from "./files.ts";
import { readTaskFile, type StepFields, type TaskFile } from "./task-file.ts";

const TASK_FILE = "task.toml";
const FOLDER_LIMITS = { bytes: 64 * 1024 * 1024, entries: 50_000 };
/** Harbor sets neither limit, but one agent that never ends must not take the whole night. */
const DEFAULT_STEP_SECONDS = 3600;
const MAX_EXCHANGES = 1000;

/** Takes `<!-- canary GUID -->` and `# harbor-canary`. */
const CANARY_LINE = /^(?:<!--(?=.*-->$)|#).*canary/i;

export const isTaskFile = (path: string): boolean => basename(path) === TASK_FILE;

export function taskFileOf(folder: string): string | undefined {
  const path = join(folder, TASK_FILE);
  return existsSync(path) ? path : undefined;
}

/** The comments that mark a benchmark's text at its top are not meant for the agent. */
export function withoutCanary(text: string): string {
  const lines = text.split("\n");
  while (CANARY_LINE.test(lines[0]?.trim() ?? "")) lines.shift();
  while (lines[0]?.trim() === "") lines.shift();
  return lines.join("\n");
}

class TaskFolder {
  constructor(readonly root: string) {}

  has(name: string): boolean {
    return existsSync(join(this.root, name));
  }

  path(name: string): string {
    const path = join(this.root, name);
    if (!existsSync(path) || isWithin(realpathSync(this.root), realpathSync(path))) return path;
    throw new InputError(`${path} leads out of its task.`, "Replace the link with a copy.");
  }

  files(name: string): FrozenFiles | undefined {
    return this.has(name) ? freezeFolder(this.path(name), FOLDER_LIMITS) : undefined;
  }
}

const milliseconds = (seconds: number): number => Math.ceil(seconds * 1000);

function healthCheckOf(fields: StepFields["healthcheck"]): HealthCheck | undefined {
  return (
    fields && {
      command: fields.command,
      retries: fields.retries,
      timeoutMs: milliseconds(fields.timeout_sec),
      intervalMs: milliseconds(fields.interval_sec),
      startPeriodMs: milliseconds(fields.start_period_sec),
      startIntervalMs: milliseconds(fields.start_interval_sec),
    }
  );
}

/** A task with no steps is one step. */
function stepsOf(file: TaskFile): StepFields[] {
  const { steps, agent, verifier } = file;
  return steps.length > 0 ? steps : [{ name: "task", agent, verifier }];
}

const stepFolder = (file: TaskFile, { name }: StepFields): string =>
  file.steps.length > 0 ? join("steps", name) : "";

const usersOf = (file: TaskFile): (string | undefined)[] =>
  unique(stepsOf(file).map(({ agent }) => agent.user ?? file.agent.user));

/** The network of each phase in which something of the task runs. */
function networksOf(file: TaskFile): string[] {
  const { network_mode, allow_internet } = file.environment;
  const usual = network_mode ?? (allow_internet ? "public" : "no-network");
  const phases = stepsOf(file).flatMap(({ agent, verifier }) => [
    agent.network_mode ?? file.agent.network_mode ?? usual,
    verifier.network_mode ?? file.verifier.network_mode ?? usual,
  ]);
  return unique([usual, ...phases]);
}

/** What the task needs that cannot be given to it here. */
function unsupportedNeeds(file: TaskFile, folder: TaskFolder): string[] {
  const { environment } = file;
  const networks = networksOf(file);
  const modeOf = ({ verifier }: Pick<StepFields, "verifier">): string | undefined =>
    verifier.environment_mode ?? (verifier.environment && "separate");
  const needs = {
    "Docker Compose": folder.has("environment/docker-compose.yaml"),
    "a GPU": environment.gpus > 0,
    "a TPU": environment.tpu !== undefined,
    [`the system ${environment.os}`]: environment.os !== "linux",
    "MCP servers": environment.mcp_servers.length > 0,
    "a folder of skills": environment.skills_dir !== undefined,
    "a list of allowed hosts": networks.includes("allowlist"),
    "a network that changes between phases": networks.length > 1 && !networks.includes("allowlist"),
    "another user for the agent in each step": usersOf(file).length > 1,
    "a container of its own for the verifier": stepsOf(file).some(
      (step) => (modeOf(step) ?? modeOf(file)) === "separate",
    ),
    "commands that collect artifacts": [file, ...file.steps].some(
      ({ verifier }) => verifier.collect.length > 0,
    ),
  };
  return Object.entries(needs).flatMap(([need, isNeeded]) => (isNeeded ? [need] : []));
}

function readStep(step: StepFields, file: TaskFile, folder: TaskFolder): HarborStep {
  const { agent, verifier, min_reward: least } = step;
  const own = stepFolder(file, step);
  const filesIn = (name: string): FrozenFiles | undefined =>
    own === "" ? undefined : folder.files(join(own, name));
  const tests = join(own, "tests", TEST_SCRIPT);
  if (!folder.has(tests) && !folder.has(join("tests", TEST_SCRIPT))) {
    throw new InputError(`${folder.path(tests)} does not exist.`, "Add the task's verifier.");
  }
  return {
    name: step.name,
    timeoutMs: milliseconds((agent.timeout_sec ?? file.agent.timeout_sec) || DEFAULT_STEP_SECONDS),
    files: filesIn("workdir"),
    healthCheck: healthCheckOf(step.healthcheck),
    tests: filesIn("tests"),
    solution: filesIn("solution"),
    verifier: {
      user: verifier.user ?? file.verifier.user,
      env: { ...file.verifier.env, ...verifier.env },
      // In Harbor, too, a step never takes this limit from its task.
      timeoutMs: milliseconds(verifier.timeout_sec),
    },
    minRewards: typeof least === "number" ? { reward: least } : least,
  };
}

function readImage(file: TaskFile, folder: TaskFolder): Pick<HarborTask, "image" | "files"> {
  const reference = file.environment.docker_image;
  const hasDockerfile = folder.has("environment/Dockerfile");
  if (reference) {
    return { image: { reference }, files: hasDockerfile ? undefined : folder.files("environment") };
  }
  if (hasDockerfile) return { image: { context: folder.files("environment") ?? {} } };
  throw new InputError(
    `${folder.path("environment/Dockerfile")} does not exist.`,
    `Add it, or name a docker_image in ${TASK_FILE}.`,
  );
}

function readTask(file: TaskFile, folder: TaskFolder): HarborTask {
  const { environment } = file;
  const task = {
    ...readImage(file, folder),
    buildTimeoutMs: milliseconds(environment.build_timeout_sec),
    user: usersOf(file)[0],
    workdir: environment.workdir,
    env: environment.env,
    hasNetwork: networksOf(file).includes("public"),
    memoryMb: environment.memory_mb ?? environment.memory,
    storageMb: environment.storage_mb ?? environment.storage,
    healthCheck: healthCheckOf(environment.healthcheck),
    tests: folder.files("tests"),
    solution: folder.files("solution"),
    solutionEnv: file.solution.env,
    steps: stepsOf(file).map((step) => readStep(step, file, folder)),
    strategy: file.multi_step_reward_strategy,
  };
  return { digest: sha256(JSON.stringify(task)), ...task };
}

/** The agent runs the solution through its own shell tool. */
function scriptOf(task: HarborTask): Script | undefined {
  if (!task.steps.every((step) => solutionOf(task, step))) return undefined;
  return task.steps.map(({ timeoutMs }) => [
    { actions: [{ verb: "run", command: `/solution/${SOLVE_SCRIPT}`, timeoutMs }] },
    { say: "I ran the solution.", actions: [] },
  ]);
}

function readPrompt(path: string): string {
  const prompt = withoutCanary(readTextFile(path));
  if (prompt !== "") return prompt;
  throw new InputError(`${path} holds no instruction.`, "Say in it what the agent must do.");
}

function suiteAt(path: string): Suite {
  const root = resolve(path);
  const id = basename(root)
    .replace(/[^\p{L}\p{N}._-]/gu, "-")
    .replace(/^[._-]/, "task$&")
    .slice(0, 80);
  return {
    ...emptySuite(id, "harbor"),
    selector: /[/\\]/.test(path) ? path : `./${path}`,
    sources: [root],
  };
}

/** A task that needs what is not supported still loads, and says so. Throws InputError for a malformed one. */
export function loadHarborTask(path: string): Suite {
  const folder = new TaskFolder(path);
  const file = readTaskFile(folder.path(TASK_FILE));
  const suite = { ...suiteAt(path), description: file.task.description };
  const needs = unsupportedNeeds(file, folder);
  if (needs.length > 0) return { ...suite, unsupported: `it needs ${needs.join(" and ")}` };
  const harbor = readTask(file, folder);
  const turns = stepsOf(file).map((step) => ({
    name: step.name,
    prompt: readPrompt(folder.path(join(stepFolder(file, step), "instruction.md"))),
    checks: [],
  }));
  return {
    ...suite,
    harbor,
    turns,
    network: harbor.hasNetwork ? "isolated" : "none",
    limits: { maxExchanges: MAX_EXCHANGES, sessionTimeoutMs: MAX_TIMER_MS },
    script: scriptOf(harbor),
  };
}

/** For one task among many, whose mistakes must not keep the others from running. */
export function loadOrLeaveOut(path: string): Suite {
  try {
    return loadHarborTask(path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...suiteAt(path), unsupported: `it cannot be read: ${error.message}` };
  }
}
