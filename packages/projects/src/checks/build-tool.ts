import { posix } from "node:path";
import type { JsonObject } from "@dhelix-e2e/base";
import { needsOf } from "@dhelix-e2e/core";
import type { Scratch } from "@dhelix-e2e/core/checks";
import { type CommandResult, lastLines } from "@dhelix-e2e/sandbox";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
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
] as const;
type BuildTool = (typeof BUILD_TOOLS)[number];

/** A command could not be judged, since the machine lacks what it runs. */
export class MissingToolchain extends Error {
  constructor(readonly programs: readonly string[]) {
    super(`${programs.join(", ")} not found on PATH`);
  }
}

export function hasWrapper(program: string, dir: string, files: FileView): boolean {
  const tool = BUILD_TOOLS.find((candidate) => candidate.program === program);
  return (
    tool !== undefined &&
    [tool.wrapper, tool.settings].every((name) => files.exists(posix.join(dir, name)))
  );
}

async function choose(
  tool: BuildTool,
  project: Project,
  copy: Scratch,
): Promise<{ words: string; said: string }> {
  const { program, wrapper, greeting } = tool;
  const { dir, files, shared, hasProgram } = project;
  // Write tools seldom set the executable bit.
  const words = `sh ./${wrapper}`;
  const works = async (): Promise<boolean> => {
    const trial = await copy.shell(`${words} --version`, { cwd: dir, timeoutMs: WRAPPER_TRIAL_MS });
    return trial.code === 0 && greeting.test(trial.output);
  };
  if (hasWrapper(program, dir, files) && (await shared(`${dir} ${wrapper}`, works))) {
    return { words, said: `./${wrapper}` };
  }
  if (!hasProgram(program)) throw new MissingToolchain([program]);
  const why = files.exists(posix.join(dir, wrapper)) ? `, as ./${wrapper} does not work` : "";
  return { words: program, said: `installed ${program}${why}` };
}

export interface ProjectCommand {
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
  const command: ProjectCommand = { line: run.trim() };
  for (const tool of BUILD_TOOLS.filter(({ placeholder }) => run.includes(placeholder))) {
    const { words, said } = await choose(tool, project, copy);
    command.line = command.line.replaceAll(tool.placeholder, words);
    command.tool = said;
  }
  return command;
}

export interface Execution extends CommandResult {
  /** The command and how it ended, for a message. */
  summary: string;
  /** For a check's data. */
  evidence: JsonObject;
}

/** Throws MissingToolchain for a failure that may be due to something which the suite requires and is not there. */
export function blameToolchain(
  line: string,
  code: number | null,
  { suite, hasProgram }: Project,
): void {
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
  const result: CommandResult = copy.files.exists(dir)
    ? await copy.shell(line, { cwd: dir, timeoutMs })
    : {
        code: null,
        description: `could not run, as there is no ${dir}`,
        timedOut: false,
        stdout: "",
        output: "",
      };
  blameToolchain(line, result.code, project);
  const shown = line.length > MAX_SHOWN_LENGTH ? `${line.slice(0, MAX_SHOWN_LENGTH)}…` : line;
  return {
    ...result,
    summary: `\`${shown}\`${tool ? ` (${tool})` : ""} ${result.description}`,
    evidence: { command: line, tool, exitCode: result.code, output: lastLines(result.output) },
  };
}
