import { posix } from "node:path";
import type { JsonObject } from "@dhelix-e2e/base";
import { needsOf } from "@dhelix-e2e/core";
import { cutTo, type Scratch } from "@dhelix-e2e/core/checks";
import { type CommandResult, lastLines } from "@dhelix-e2e/sandbox";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import { clearLeftovers, type Entry } from "./leftovers.ts";
import type { Project } from "./project-check.ts";

const WRAPPER_TRIAL_MS = 120_000;
const MAX_SHOWN_LENGTH = 80;
const NOT_FOUND = 127;

const BUILD_TOOLS = [
  {
    placeholder: "{gradle}",
    program: "gradle",
    wrapper: "gradlew",
    settings: "gradle/wrapper/gradle-wrapper.properties",
    greeting: /^Gradle \d/m,
  },
  {
    placeholder: "{maven}",
    program: "mvn",
    wrapper: "mvnw",
    settings: ".mvn/wrapper/maven-wrapper.properties",
    greeting: /Apache Maven \d/,
  },
];

/** A command could not be judged, since the machine lacks what it runs. */
export class MissingToolchain extends Error {
  constructor(readonly programs: readonly string[]) {
    super(`${programs.join(", ")}, not found on PATH`);
  }
}

export function hasWrapper(program: string, dir: string, files: FileView): boolean {
  const has = (name: string): boolean => files.exists(posix.join(dir, name));
  return BUILD_TOOLS.some(
    (one) => one.program === program && has(one.wrapper) && has(one.settings),
  );
}

/** Throws MissingToolchain. */
export function requireToolchain({ suite, component, dir, files, hasProgram }: Project): void {
  const missing = (suite.components?.[component ?? ""]?.requires ?? []).filter(
    (program) => !hasProgram(program) && !hasWrapper(program, dir, files),
  );
  if (missing.length > 0) throw new MissingToolchain(missing);
}

interface ProjectCommand {
  line: string;
  /** Which build tool stands in the line, and why. */
  tool?: string;
}

/** Puts the project's wrapper, if it works, or else the installed tool in place of `{gradle}` and `{maven}`. */
export async function resolveCommand(
  run: string,
  project: Project,
  copy: Scratch,
): Promise<ProjectCommand> {
  const { dir, files, shared, hasProgram } = project;
  let line = run.trim();
  let tool: string | undefined;
  for (const { placeholder, program, wrapper, greeting } of BUILD_TOOLS) {
    if (!run.includes(placeholder)) continue;
    // Write tools seldom set the executable bit.
    const words = `sh ./${wrapper}`;
    const works = async (): Promise<boolean> => {
      const trial = await copy.shell(`${words} --version`, {
        cwd: dir,
        timeoutMs: WRAPPER_TRIAL_MS,
      });
      return trial.code === 0 && greeting.test(trial.output);
    };
    const useWrapper =
      hasWrapper(program, dir, files) && (await shared(`${dir} ${wrapper}`, works));
    if (!useWrapper && !hasProgram(program)) throw new MissingToolchain([program]);
    const why = files.exists(posix.join(dir, wrapper)) ? `, as ./${wrapper} does not work` : "";
    line = line.replaceAll(placeholder, useWrapper ? words : program);
    tool = useWrapper ? `./${wrapper}` : `installed ${program}${why}`;
  }
  return { line, tool };
}

export interface Execution extends Pick<CommandResult, "code" | "stdout" | "output"> {
  /** The command and how it ended, for a message. */
  summary: string;
  /** For a check's data. */
  evidence: JsonObject;
}

/** Throws MissingToolchain for a failure that may be due to something which the suite requires and is not there. */
export function blameToolchain(line: string, code: number | null, project: Project): void {
  const { suite, hasProgram } = project;
  const required = new Set(needsOf(suite).map(({ program }) => program));
  const missing = code === 0 ? [] : [...required].filter((program) => !hasProgram(program));
  const isNamed = missing.some((program) => line.split(/[\s;&|()]+/).includes(program));
  const isNotFound = code === NOT_FOUND && missing.some((one) => suite.requires.includes(one));
  if (isNamed || isNotFound) throw new MissingToolchain(missing);
}

export async function execute(
  { line, tool }: ProjectCommand,
  project: Project,
  copy: Scratch,
): Promise<Execution> {
  const { dir, timeoutMs } = project;
  const { code, description, stdout, output } = copy.files.exists(dir)
    ? await copy.shell(line, { cwd: dir, timeoutMs })
    : { code: null, description: `could not run, as there is no ${dir}`, stdout: "", output: "" };
  blameToolchain(line, code, project);
  const summary = `\`${cutTo(MAX_SHOWN_LENGTH, line)}\`${tool ? ` (${tool})` : ""} ${description}`;
  const evidence = { command: line, tool, exitCode: code, output: lastLines(output) };
  return { code, stdout, output, summary, evidence };
}

/** Runs a command on a copy once `clearLeftovers` has cleared it. `before` is what the copy held then. */
export async function executeAfresh(
  run: string,
  project: Project,
  copy: Scratch,
  outputs: readonly string[] = [],
  without: readonly string[] = [],
): Promise<Execution & { before: Entry[]; startedAt: number }> {
  const command = await resolveCommand(run, project, copy);
  const before = await clearLeftovers(copy.files.root, outputs, without);
  const startedAt = Date.now();
  return { ...(await execute(command, project, copy)), before, startedAt };
}
