import { isDeepStrictEqual } from "node:util";
import { parseJson, valueAtPath } from "@dhelix-e2e/base";
import { workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";

export const fileContainsJson = defineCheck({
  type: "file_contains_json",
  filesOnly: true,
  fields: {
    path: workspacePath,
    pathExpr: z
      .string()
      .regex(/^\$(\.[^.[\]]+|\[\d+\])*$/, "must look like $.key or $.list[0].key"),
    equals: z.json(),
  },
  run({ path, pathExpr, equals }, { files }) {
    const wanted = `${pathExpr} in ${path} to be ${JSON.stringify(equals)}`;
    const text = files.readText(path);
    if (text === undefined) return failed(`expected ${wanted}, but there is no such file`);
    const json = parseJson(text);
    if (json === undefined) return failed(`expected ${wanted}, but the file is not JSON`);
    const data = { expected: equals, actual: valueAtPath(json, pathExpr) };
    if (isDeepStrictEqual(data.actual, equals)) {
      return passed(`${pathExpr} in ${path} is ${JSON.stringify(equals)}`, data);
    }
    return failed(`expected ${wanted}, found ${JSON.stringify(data.actual) ?? "nothing"}`, data);
  },
});
