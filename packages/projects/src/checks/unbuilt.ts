/** What only a missing program could have made or done is not held against the agent. */

import { posix } from "node:path";
import { type CheckSpec, checksOf, type Need, needsOf } from "@dhelix-e2e/core";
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
  return checksOf(suite)
    .filter((one) => one.type === "build" && (component ?? one.component) === one.component)
    .some((one) => {
      const from = suite.components?.[String(one.component)]?.dir ?? ".";
      const artifacts = globsIn(posix.join(from, String(one.cwd ?? ".")), one.artifacts as Globs);
      return globMatcher(artifacts)(path);
    });
}

/** Excuses a check that wants a file that could not be built, or a run of a missing program. */
export function excuseUnbuilt(spec: CheckSpec, context: CheckContext): Excuse | undefined {
  if (FORBIDS_CHANGES.has(spec.type)) return undefined;
  const { suite, files, hasProgram } = context;
  const paths = [spec.path ?? []].flat().map(String);
  const isMissed = (path: string): boolean =>
    !files.exists(path) && !files.list().some(globMatcher(path));
  const words = spec.type === "ran_command" ? String(spec.command).split(/\\.|[^\w.-]/) : [];
  const explains = ({ program, component }: Need): boolean =>
    words.includes(program) ||
    paths.some((one) => isBuilt(one, component, context) && isMissed(one));
  const missing = needsOf(suite).filter((need) => !hasProgram(need.program) && explains(need));
  if (missing.length === 0) return undefined;
  const programs = [...new Set(missing.map(({ program }) => program))];
  const data = { component: missing[0]?.component, missing: programs };
  return { reason: `this machine lacks ${programs.join(", ")}`, data };
}
