import { nonEmptyText } from "@dhelix-e2e/base/input";
import { failed, passed } from "@dhelix-e2e/core/checks";
import { execute, resolveCommand } from "./build-tool.ts";
import { defineProjectCheck } from "./project-check.ts";

export const command = defineProjectCheck({
  type: "command",
  description: "A command exits with 0, in a copy of the workspace.",
  fields: {
    run: nonEmptyText.describe(
      "The shell line. Here and in other checks, `{gradle}` and `{maven}` stand for the project's wrapper if it works, or else the installed tool.",
    ),
  },
  run: ({ run }, project) =>
    project.withScratch(async (copy) => {
      const resolved = await resolveCommand(run, project, copy);
      const { code, summary, evidence } = await execute(resolved, project, copy);
      return (code === 0 ? passed : failed)(summary, evidence);
    }),
});
