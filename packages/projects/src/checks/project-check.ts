import { posix } from "node:path";
import { duration, milliseconds, workspacePath } from "@dhelix-e2e/base/input";
import type { CheckOutcome, CheckSpec } from "@dhelix-e2e/core";
import {
  type Check,
  type CheckContext,
  defineCheck,
  filesMatching,
  globMatcher,
  type globs,
  isExclusion,
  unverified,
} from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { hasWrapper, MissingToolchain } from "./build-tool.ts";

export type Globs = z.infer<typeof globs>;

/** The part of the workspace that a check speaks of. */
export interface Project extends CheckContext {
  /** Where commands run and globs start. */
  dir: string;
  timeoutMs: number;
}

export function globsIn(dir: string, given: Globs): string[] {
  const literal = dir.replace(/[()[\]{}*?!+@|]/g, "\\$&");
  return [given]
    .flat()
    .map((glob) =>
      isExclusion(glob) ? `!${posix.join(literal, glob.slice(1))}` : posix.join(literal, glob),
    );
}

export function sourcesOf(
  { dir, files }: Project,
  sources: Globs,
  exclude: readonly string[] = [],
): string[] {
  const isExcluded = globMatcher(globsIn(dir, [...exclude]));
  return filesMatching(files, globsIn(dir, sources)).filter((path) => !isExcluded(path));
}

export const describeGlobs = (dir: string, given: Globs): string =>
  [given]
    .flat()
    .map((glob) => posix.join(dir, glob))
    .join(", ");

export const placeFields = {
  component: z.string().optional(),
  cwd: workspacePath.optional(),
  timeout: duration.optional(),
};
type Place = z.infer<z.ZodObject<typeof placeFields>>;
type SpecOf<Fields extends z.ZodRawShape> = z.infer<z.ZodObject<Fields>> & Place;

export function projectFor(
  { component, cwd = ".", timeout }: Place,
  context: CheckContext,
): Project {
  const { suite, limits } = context;
  const root = component === undefined ? undefined : suite.components?.[component]?.dir;
  const timeoutMs = milliseconds(timeout) ?? limits.commandTimeoutMs;
  return { ...context, dir: posix.join(root ?? ".", cwd), timeoutMs };
}

/** The list in which the running check stands. */
export function siblingChecks({ suite, turn }: CheckContext): CheckSpec[] {
  return turn === undefined ? suite.checks : (suite.turns[turn]?.checks ?? []);
}

function notVerified(missing: readonly string[], component: string | undefined): CheckOutcome {
  const subject = component === undefined ? "this check" : component;
  return unverified(`${subject} needs ${missing.join(", ")}, not found on PATH`, { missing });
}

/** Throws MissingToolchain. */
export function requireToolchain(
  component: string | undefined,
  { suite, dir, files, hasProgram }: Project,
): void {
  const missing = (suite.components?.[component ?? ""]?.requires ?? []).filter(
    (program) => !hasProgram(program) && !hasWrapper(program, dir, files),
  );
  if (missing.length > 0) throw new MissingToolchain(missing);
}

/**
 * A check that may belong to a component. Where the component's toolchain is missing it is unverified,
 * unless it only reads files.
 */
export function defineProjectCheck<Fields extends z.ZodRawShape>(definition: {
  type: string;
  fields: Fields;
  onlyReads?: boolean;
  problem?(spec: SpecOf<Fields>): string | undefined;
  run(spec: SpecOf<Fields>, project: Project): CheckOutcome | Promise<CheckOutcome>;
}): Check {
  const { type, fields, onlyReads, problem, run } = definition;

  async function judge(spec: SpecOf<Fields>, context: CheckContext): Promise<CheckOutcome> {
    const project = projectFor(spec, context);
    try {
      if (!onlyReads) requireToolchain(spec.component, project);
      return await run(spec, project);
    } catch (error) {
      if (error instanceof MissingToolchain) return notVerified(error.programs, spec.component);
      throw error;
    }
  }

  return defineCheck({
    type,
    filesOnly: true,
    fields: { ...placeFields, ...fields },
    problem: (spec) => problem?.(spec as SpecOf<Fields>),
    async run(given, context) {
      const spec = given as SpecOf<Fields>;
      const outcome = await judge(spec, context);
      const { component } = spec;
      if (component === undefined) return outcome;
      const message =
        outcome.verdict === "unverified" ? outcome.message : `${component}: ${outcome.message}`;
      return { ...outcome, message, data: { component, ...outcome.data } };
    },
  });
}
