import { constants, mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { InputError, stateHome, unique } from "@dhelix-e2e/base";
import {
  type CheckOutcome,
  type CheckResult,
  type CheckSpec,
  INSTRUCTION_FILE,
  type Plugins,
  type RunSettings,
  resolveLimits,
  type Suite,
  withInstructionFile,
  withOptIns,
} from "@dhelix-e2e/core";
import {
  confine,
  describeLacks,
  lacksOf,
  requireBrowser,
  requirementResults,
  requireSandbox,
  without,
} from "@dhelix-e2e/core/toolchains";
import { type SandboxKind, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { FolderView, isWithin } from "@dhelix-e2e/sandbox/workspace";
import { hasWrapper } from "./checks/build-tool.ts";
import { gradeProject } from "./grade-project.ts";

/** Other checks need a conversation, which an existing project does not have. */
export const looksAtFiles = (plugins: Plugins, { type }: CheckSpec): boolean =>
  plugins.check(type).filesOnly === true;

type Setting = "allowUnverified" | "browser" | "sandbox" | "network" | "allowPorts" | "image";

export interface ValidateOptions extends Partial<Pick<RunSettings, Setting>> {
  plugins: Plugins;
  /** Other names that the project's instruction file may have. */
  instructionFiles?: readonly string[];
  mutation?: boolean;
  /** An agent wrote the project, so its build runs only in a sandbox. */
  isUntrusted?: boolean;
  commandTimeoutMs?: number;
  env: NodeJS.ProcessEnv;
  /** Aborting kills running commands, and rejects. */
  signal: AbortSignal;
  notify(message: string): void;
  onResult(result: CheckResult): void;
}

export interface Validation {
  formatVersion: 1;
  suite: string;
  dir: string;
  verdict: CheckOutcome["verdict"];
  sandbox: SandboxKind;
  checks: CheckResult[];
  /** The types of the suite's checks that need a conversation. */
  notGraded: string[];
}

function openProject(dir: string, workFolder: string): FolderView {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${dir} is not a folder.`, "Give the folder that holds the project.");
  }
  const project = new FolderView(dir);
  if (isWithin(project.root, homedir()) || isWithin(project.root, workFolder)) {
    throw new InputError(
      `${dir} contains your home folder or ${workFolder}, and is copied for each check.`,
      "Give the project's own folder. Copies are made in E2E_WORKDIR, or else in the temp folder.",
    );
  }
  return project;
}

/** Grades an existing project with a suite's final checks. Commands run on copies. Throws InputError. */
export async function validateProject(
  dir: string,
  given: Suite,
  options: ValidateOptions,
): Promise<Validation> {
  const { env, signal, notify } = options;
  const plugins = options.plugins.with(given.plugins);
  const isGradable = (spec: CheckSpec): boolean => looksAtFiles(plugins, spec);
  const workFolder = env.E2E_WORKDIR ? resolve(env.E2E_WORKDIR) : realpathSync(tmpdir());
  const workspace = openProject(dir, workFolder);
  const names = [INSTRUCTION_FILE, ...(options.instructionFiles ?? [])];
  const instructionFile = names.find((name) => workspace.exists(name)) ?? INSTRUCTION_FILE;
  const suite = withInstructionFile(withOptIns(given, options), instructionFile);
  if (!suite.checks.some(isGradable)) {
    const problem = `${suite.id} has no final check that looks at files.`;
    throw new InputError(problem, 'Add one under its "checks".');
  }

  const environment = toolchainEnvironment(env);
  const hidden = [stateHome(env), ...[suite, ...plugins.frozen].flatMap(({ sources }) => sources)];
  const { sandbox = "auto", network, allowPorts, image, browser } = options;
  const settings = { sandbox, network, allowPorts, image, browser, environment, hidden };
  if (options.isUntrusted) await requireSandbox(suite, settings, { project: dir });
  const plain = await confine(suite, settings);
  const lacks = await lacksOf(suite, plain);
  const missing = lacks.filter(
    ({ program, component = "" }) =>
      !hasWrapper(program, suite.components?.[component]?.dir ?? ".", workspace),
  );
  if (missing.length > 0 && !options.allowUnverified) {
    throw new InputError(
      describeLacks(new Map([[suite.id, missing]])),
      "Install it, or pass --allow-unverified to grade the rest.",
    );
  }
  await requireBrowser(suite, settings, plain);
  if (plain.warning) notify(plain.warning);

  const checks: CheckResult[] = [];
  const record = (result: CheckResult): void => {
    checks.push(result);
    options.onResult(result);
  };
  requirementResults(suite, missing).forEach(record);
  mkdirSync(workFolder, { recursive: true });
  await gradeProject(suite, without(lacks, plain), {
    plugins,
    settings,
    instructionFile,
    workFolder,
    signal,
    checks: suite.checks.filter(isGradable),
    // A project may be kept read-only, which must not stop its build.
    addedMode: constants.S_IWUSR,
    limits: resolveLimits(suite.limits, { commandTimeoutMs: options.commandTimeoutMs }),
    say: notify,
    project: async () => workspace,
    onResult: (_turn, result) => record(result),
  });
  const worst = (["failed", "unverified"] as const).find((verdict) =>
    checks.some((check) => check.verdict === verdict && !check.advisory),
  );
  const notGraded = unique(suite.checks.filter((one) => !isGradable(one)).map(({ type }) => type));
  const about = { suite: suite.id, dir: workspace.root, sandbox: plain.kind };
  return { formatVersion: 1, ...about, verdict: worst ?? "passed", checks, notGraded };
}
