import { posix } from "node:path";
import type { JsonObject } from "@dhelix-e2e/base";
import { duration, milliseconds, workspacePath } from "@dhelix-e2e/base/input";
import type { CheckOutcome, CheckSpec } from "@dhelix-e2e/core";
import {
  type Check,
  type CheckContext,
  type Code,
  defineCheck,
  failed,
  filesMatching,
  globMatcher,
  type globs,
  isExclusion,
  readCode,
  unverified,
} from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { MissingToolchain, requireToolchain } from "./build-tool.ts";

export type Globs = z.infer<typeof globs>;

/** The part of the workspace that a check speaks of. */
export interface Project extends CheckContext {
  /** Where commands run and globs start. */
  dir: string;
  timeoutMs: number;
  component?: string;
}

export function globsIn(dir: string, given: Globs): string[] {
  const literal = dir.replace(/[()[\]{}*?!+@|]/g, "\\$&");
  const inDir = (glob: string): string =>
    isExclusion(glob) ? `!${posix.join(literal, glob.slice(1))}` : posix.join(literal, glob);
  return [given].flat().map(inDir);
}

export function sourcesOf({ dir, files }: Project, sources: Globs, exclude: Globs = []): string[] {
  const isExcluded = globMatcher(globsIn(dir, exclude));
  return filesMatching(files, globsIn(dir, sources)).filter((path) => !isExcluded(path));
}

export function readSources({ files }: Project, paths: readonly string[]): Promise<Code[]> {
  return Promise.all(paths.map((path) => readCode(path, files.readText(path) ?? "")));
}

export function describeGlobs({ dir }: Project, given: Globs): string {
  const paths = [given].flat().map((glob) => posix.join(dir, glob));
  return paths.join(", ");
}

export function noSources(project: Project, sources: Globs, data?: JsonObject): CheckOutcome {
  return failed(`no source file matches ${describeGlobs(project, sources)}`, data);
}

export const placeFields = {
  component: z
    .string()
    .optional()
    .describe("The component in whose folder commands run and globs start."),
  cwd: workspacePath
    .optional()
    .describe("A folder below that, or below the workspace, to use in its place."),
  timeout: duration
    .optional()
    .describe("For each command. The default is the suite's `commandTimeout`."),
};
type Place = z.infer<z.ZodObject<typeof placeFields>>;
type SpecOf<Fields extends z.ZodRawShape> = z.infer<z.ZodObject<Fields>> & Place;

export function projectFor(
  { component, cwd = ".", timeout }: Place,
  context: CheckContext,
): Project {
  const root = context.suite.components?.[component ?? ""]?.dir ?? ".";
  const timeoutMs = milliseconds(timeout) ?? context.limits.commandTimeoutMs;
  return { ...context, dir: posix.join(root, cwd), timeoutMs, component };
}

/** The list in which the running check stands. */
export function siblingChecks({ suite, turn }: CheckContext): CheckSpec[] {
  return turn === undefined ? suite.checks : (suite.turns[turn]?.checks ?? []);
}

/**
 * A check that may belong to a component. Where the component's toolchain is missing it is unverified,
 * unless it only reads files.
 */
export function defineProjectCheck<Fields extends z.ZodRawShape>(definition: {
  type: string;
  description: string;
  fields: Fields;
  onlyReads?: boolean;
  problem?(spec: SpecOf<Fields>): string | undefined;
  run(spec: SpecOf<Fields>, project: Project): CheckOutcome | Promise<CheckOutcome>;
}): Check {
  const { type, description, fields, onlyReads, problem, run } = definition;

  async function judge(spec: SpecOf<Fields>, project: Project): Promise<CheckOutcome> {
    try {
      if (!onlyReads) requireToolchain(project);
      return await run(spec, project);
    } catch (error) {
      if (!(error instanceof MissingToolchain)) throw error;
      const subject = spec.component ?? "this check";
      return unverified(`${subject} needs ${error.message}`, { missing: error.programs });
    }
  }

  return defineCheck({
    type,
    description,
    filesOnly: true,
    fields: { ...placeFields, ...fields },
    problem: (spec) => problem?.(spec as SpecOf<Fields>),
    async run(given, context) {
      const spec = given as SpecOf<Fields>;
      const outcome = await judge(spec, projectFor(spec, context));
      const { component } = spec;
      if (component === undefined) return outcome;
      const message =
        outcome.verdict === "unverified" ? outcome.message : `${component}: ${outcome.message}`;
      return { ...outcome, message, data: { component, ...outcome.data } };
    },
  });
}
