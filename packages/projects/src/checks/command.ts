import { nonEmptyText } from "@dhelix-e2e/base/input";
import { failed, passed } from "@dhelix-e2e/core/checks";
import { execute, resolveCommand } from "./build-tool.ts";
import { defineProjectCheck } from "./project-check.ts";

export const command = defineProjectCheck({
  type: "command",
  fields: { run: nonEmptyText },
  run: ({ run }, project) =>
    project.withScratch(async (copy) => {
      const resolved = await resolveCommand(run, project, copy);
      const { code, summary, evidence } = await execute(resolved, project, copy);
      return (code === 0 ? passed : failed)(summary, evidence);
    }),
});
