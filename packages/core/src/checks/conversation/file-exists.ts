import { workspacePath } from "../../input/fields.ts";
import { defineCheck, failed, passed } from "../check.ts";

export const fileExists = defineCheck({
  type: "file_exists",
  fields: { path: workspacePath },
  run: ({ path }, { files }) => (files.exists(path) ? passed(`${path} exists`) : failed(`${path} does not exist`)),
});
