import { workspacePath } from "@dhelix-e2e/base/input";
import { defineCheck, failed, passed } from "../kit/check.ts";

export const fileExists = defineCheck({
  type: "file_exists",
  filesOnly: true,
  fields: { path: workspacePath },
  run: ({ path }, { files }) =>
    files.exists(path) ? passed(`${path} exists`) : failed(`${path} does not exist`),
});
