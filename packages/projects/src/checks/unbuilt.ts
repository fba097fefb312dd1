/** What only a missing program could have made or done is not held against the agent. */

import { posix } from "node:path";
import { type CheckSpec, needsOf } from "@dhelix-e2e/core";
import { type CheckContext, type Excuse, globMatcher } from "@dhelix-e2e/core/checks";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import { type Globs, globsIn } from "./project-check.ts";

/** Their `path` asks for no file, and no missing program explains a change. */
const FORBIDS_CHANGES = new Set(["changes_only", "file_unchanged"]);

/** Whether a path is asked for in the turn that builds, or is what a `build` check of the component names. */
function isBuilt(path: string, component: string | undefined, context: CheckContext): boolean {
  const { suite, turn } = context;
  const dir = suite.components?.[component ?? ""]?.dir ?? ".";
  if (!isWithin(posix.join("/", dir), posix.join("/", path))) return false;
  if (turn !== undefined && suite.turns[turn]?.phase === "build") return true;
  return [...suite.turns.flatMap(({ checks }) => checks), ...suite.checks]
    .filter((one) => one.type === "build" && (component ?? one.component) === one.component)
    .some((one) => {
      const from = suite.components?.[String(one.component)]?.dir ?? ".";
      const artifacts = globsIn(posix.join(from, String(one.cwd ?? ".")), one.artifacts as Globs);
      return globMatcher(artifacts)(path);
    });
}

/** Excuses a check that wants a file that could not be built, or a run of a missing program. */
export function excuseUnbuilt(
  { type, path, command }: CheckSpec,
  context: CheckContext,
): Excuse | undefined {
  if (FORBIDS_CHANGES.has(type)) return undefined;
  const { suite, files, hasProgram } = context;
  const absent = [path ?? []].flat().filter((one) => !files.exists(String(one)));
  const isMissed = (one: unknown): boolean => !files.list().some(globMatcher([String(one)]));
  const words = type === "ran_command" ? String(command).split(/\\.|[^\w.-]/) : [];
  const missing = needsOf(suite)
    .filter(({ program }) => !hasProgram(program))
    .filter(
      ({ program, component }) =>
        words.includes(program) ||
        absent.some((one) => isBuilt(String(one), component, context) && isMissed(one)),
    );
  if (missing.length === 0) return undefined;
  const programs = [...new Set(missing.map(({ program }) => program))];
  const data = { component: missing[0]?.component, missing: programs };
  return { reason: `this machine lacks ${programs.join(", ")}`, data };
}
