import { replacePath } from "@dhelix-e2e/sandbox/workspace/change";
import { type Execution, execute, resolveCommand } from "./build-tool.ts";
import { clearLeftovers } from "./leftovers.ts";
import type { Project } from "./project-check.ts";

/** Runs a command on a copy in which some source files have another content. */
export function runAltered(
  run: string,
  contents: ReadonlyMap<string, string>,
  project: Project,
): Promise<Execution> {
  return project.withScratch(async (copy) => {
    // Written before any of the project's code has run in the copy, and could have put a link in the way.
    for (const [path, content] of contents) await replacePath(copy.files.root, path, content);
    const command = await resolveCommand(run, project, copy);
    await clearLeftovers(copy.files.root, []);
    return execute(command, project, copy);
  });
}
