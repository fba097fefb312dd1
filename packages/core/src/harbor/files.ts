/** Which tests and which solution a step has. */
import type { FrozenFiles } from "@dhelix-e2e/sandbox/workspace";
import type { HarborStep, HarborTask } from "../domain/harbor-task.ts";

export const TEST_SCRIPT = "test.sh";
export const SOLVE_SCRIPT = "solve.sh";
export const SETUP_SCRIPT = "setup.sh";

function foldersAbove(path: string): string[] {
  const names = path.split("/");
  return names.slice(1).map((_, at) => names.slice(0, at + 1).join("/"));
}

/** Whatever stands in the way of `top` is dropped, so that no file is ever written through a link. */
function overlaid(base: FrozenFiles = {}, top: FrozenFiles = {}): FrozenFiles {
  const folders = new Set(Object.keys(top).flatMap(foldersAbove));
  const isCovered = (path: string): boolean =>
    folders.has(path) || foldersAbove(path).some((above) => top[above] && !top[above].folder);
  const kept = Object.entries(base).filter(([path]) => !isCovered(path));
  return { ...Object.fromEntries(kept), ...top };
}

/** An archive may have lost the script's mode. */
function withExecutable(files: FrozenFiles, script: string): FrozenFiles {
  const file = files[script];
  return file ? { ...files, [script]: { ...file, executable: true } } : files;
}

export function testsOf(task: HarborTask, step: HarborStep): FrozenFiles {
  return withExecutable(overlaid(task.tests, step.tests), TEST_SCRIPT);
}

export function solutionOf(task: HarborTask, step: HarborStep): FrozenFiles | undefined {
  const files = step.solution ?? task.solution;
  return files?.[SOLVE_SCRIPT] && withExecutable(files, SOLVE_SCRIPT);
}
