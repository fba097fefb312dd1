/** One try at a task in a container of its own: all that Harbor does before and after the agent's work. */
import { mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { shellLine } from "@dhelix-e2e/base";
import { decodeText } from "@dhelix-e2e/base/input";
import {
  type CommandResult,
  createFolders,
  findInImage,
  lastLines,
  type NetworkMode,
  runCommand,
  type Sandbox,
} from "@dhelix-e2e/sandbox";
import { type BuiltImage, type Container, startContainer } from "@dhelix-e2e/sandbox/container";
import { FolderView, layDown, removeTree } from "@dhelix-e2e/sandbox/workspace";
import type { HarborStep, HarborTask, HealthCheck, Variables } from "../domain/harbor-task.ts";
import { SETUP_SCRIPT, SOLVE_SCRIPT, solutionOf, TEST_SCRIPT, testsOf } from "./files.ts";
import { type Reading, readRewards } from "./rewards.ts";
import { filledIn } from "./variables.ts";

const TESTS = "/tests";
const VERIFIER_LOGS = "/logs/verifier";
const VERIFIER_OUTPUT = "test-stdout.txt";
const SOLUTION = "/solution";
/** These start the verifier, so whoever replaces one can write any reward. */
const STARTERS = ["/bin/sh", "/bin/bash", "sh", "bash", "/etc/ld.so.preload"];

export interface TrialSetting {
  task: HarborTask;
  image: BuiltImage;
  network: NetworkMode;
  /** The host's variables that the user lets tasks read. */
  variables: Variables;
  environment: Record<string, string>;
  hidden: readonly string[];
  readable: readonly string[];
}

export type Verified = Reading & { output: string };

/** Such as "exited with code 1: no such file". */
export function describeExit({ description, output }: CommandResult): string {
  const said = lastLines(output, 5).trim();
  return said === "" ? description : `${description}: ${said}`;
}

export class Trial {
  private replacedStarters = (): string[] => [];

  private constructor(
    readonly container: Container,
    /** The container as the task's own scripts get it, with none of the agent's settings. */
    private readonly scripts: Sandbox,
    private readonly setting: TrialSetting,
    private readonly dir: string,
    private readonly signal: AbortSignal,
  ) {}

  /** `dir` gets the workspace and the verifier's logs. Aborting `signal` makes whatever is under way reject. */
  static async during<Result>(
    setting: TrialSetting,
    { dir, signal }: { dir: string; signal: AbortSignal },
    work: (trial: Trial) => Promise<Result>,
  ): Promise<Result> {
    const { task, variables, ...options } = setting;
    const folders = createFolders(dir);
    const container = await startContainer({
      ...options,
      folders,
      user: task.user,
      workdir: task.workdir,
      env: filledIn(task.env, variables),
      privateFolders: [TESTS, VERIFIER_LOGS],
    });
    const close = (): Promise<void> => container.close();
    signal.addEventListener("abort", close);
    try {
      signal.throwIfAborted();
      const scripts = await container.enter({ isForTask: true });
      return await work(new Trial(container, scripts, setting, dir, signal));
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener("abort", close);
      await close();
      await Promise.all([folders.home, folders.tmp].map(removeTree));
    }
  }

  /** Readies the container for a step. Resolves to what went wrong, if anything did. */
  async prepare(step: HarborStep): Promise<string | undefined> {
    const { container } = this;
    const { task } = this.setting;
    const { workspace } = container.inside;
    if (step === task.steps[0]) {
      await Promise.all(["/logs/agent", "/logs/artifacts"].map((path) => container.put({}, path)));
      if (task.files) await container.put(task.files, workspace);
      const problem = await this.awaitHealth(task.healthCheck);
      if (problem) return problem;
    }
    if (step.files) await container.put(step.files, workspace);
    if (step.files?.[SETUP_SCRIPT]) {
      const line = shellLine([this.shell, posix.join(workspace, SETUP_SCRIPT)]);
      const result = await this.run(this.scripts, line, task.buildTimeoutMs);
      if (result.code !== 0) return `${SETUP_SCRIPT} ${describeExit(result)}`;
    }
    if (step === task.steps[0]) this.replacedStarters = container.programs.follow(STARTERS);
    return this.awaitHealth(step.healthCheck);
  }

  /** What the solution expects to find in its environment. */
  get solutionEnv(): Variables {
    const { task, variables } = this.setting;
    return { DEBIAN_FRONTEND: "noninteractive", ...filledIn(task.solutionEnv, variables) };
  }

  async showSolution(step: HarborStep): Promise<void> {
    await this.container.put(solutionOf(this.setting.task, step) ?? {}, SOLUTION);
  }

  async solve(step: HarborStep): Promise<CommandResult> {
    await this.showSolution(step);
    const log = "/logs/agent/oracle.txt";
    const line = `${SOLUTION}/${SOLVE_SCRIPT} > ${log} 2>&1; code=$?; cat ${log}; exit $code`;
    return this.run(this.scripts, line, step.timeoutMs, this.solutionEnv);
  }

  /** It looks twice, since a process that was left running may act while the verifier does. */
  async verify(step: HarborStep): Promise<Verified> {
    const verified = this.distrust() ?? (await this.runVerifier(step));
    return this.distrust() ?? verified;
  }

  private distrust(): Verified | undefined {
    const replaced = this.replacedStarters().join(", ");
    if (replaced === "") return undefined;
    return {
      problem: `cannot be trusted, since what starts it was changed: ${replaced}`,
      output: "",
    };
  }

  /** The tests and the logs are new folders that only the verifier's processes see, so no reward can be planted. */
  private async runVerifier(step: HarborStep): Promise<Verified> {
    const { task, variables, image } = this.setting;
    const { user = image.user, env, timeoutMs } = step.verifier;
    const logs = join(this.dir, "verifier", String(task.steps.indexOf(step)));
    const tests = `${logs}-tests`;
    mkdirSync(logs, { recursive: true });
    try {
      layDown(testsOf(task, step), tests);
      const mounts = { [TESTS]: tests, [VERIFIER_LOGS]: logs };
      const verifier = await this.container.enter({ user, mounts, isForTask: true });
      const line = `${TESTS}/${TEST_SCRIPT} > ${VERIFIER_LOGS}/${VERIFIER_OUTPUT} 2>&1`;
      const running = this.run(verifier, line, timeoutMs, filledIn(env, variables));
      const result = await running.finally(() => verifier.close());
      const left = new FolderView(logs);
      const printed = decodeText(left.readBytes(VERIFIER_OUTPUT) ?? Buffer.alloc(0));
      const output = lastLines(printed + result.output, 40);
      // As in Harbor, its exit code says nothing.
      return { ...(result.timedOut ? { problem: result.description } : readRewards(left)), output };
    } finally {
      await removeTree(tests);
    }
  }

  private get shell(): string {
    return findInImage(this.setting.image, "bash") ? "bash" : "/bin/sh";
  }

  private async run(
    sandbox: Sandbox,
    line: string,
    timeoutMs: number,
    env?: Variables,
  ): Promise<CommandResult> {
    const result = await runCommand(sandbox, { command: [this.shell, "-c", line], env }, timeoutMs);
    this.signal.throwIfAborted();
    return result;
  }

  private async awaitHealth(check: HealthCheck | undefined): Promise<string | undefined> {
    if (!check) return undefined;
    const countsFrom = performance.now() + check.startPeriodMs;
    for (let failures = 0; ; ) {
      const counts = performance.now() >= countsFrom;
      const result = await this.run(this.scripts, check.command, check.timeoutMs);
      if (result.code === 0) return undefined;
      if (counts && ++failures >= check.retries) {
        return `the health check \`${check.command}\` ${describeExit(result)}`;
      }
      const pauseMs = counts ? check.intervalMs : check.startIntervalMs;
      await delay(pauseMs, undefined, { signal: this.signal });
    }
  }
}
