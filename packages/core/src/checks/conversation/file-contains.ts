import { nonEmptyText, workspacePath } from "../../input/fields.ts";
import { defineCheck, excerpt, failed, passed } from "../check.ts";

export const fileContains = defineCheck({
  type: "file_contains",
  fields: { path: workspacePath, substring: nonEmptyText },
  run({ path, substring }, { files }) {
    const text = files.readText(path);
    if (text === undefined) return failed(`expected ${excerpt(substring)} in ${path}, but there is no such file`);
    if (text.includes(substring)) return passed(`${path} contains ${excerpt(substring)}`);
    return failed(`expected ${excerpt(substring)} in ${path}, found ${excerpt(text)}`);
  },
});
