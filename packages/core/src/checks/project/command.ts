import { duration, milliseconds, nonEmptyText, workspacePath } from "../../input/fields.ts";
import { lastLines } from "../../sandbox/command.ts";
import { defineCheck, failed, passed } from "../check.ts";

export const command = defineCheck({
  type: "command",
  fields: { run: nonEmptyText, cwd: workspacePath.optional(), timeout: duration.optional() },
  async run({ run, cwd, timeout }, { withScratch }) {
    const result = await withScratch((copy) => copy.shell(run, { cwd, timeoutMs: milliseconds(timeout) }));
    const data = { exitCode: result.code, output: lastLines(result.output) };
    return (result.code === 0 ? passed : failed)(`\`${run.trim()}\` ${result.description}`, data);
  },
});
