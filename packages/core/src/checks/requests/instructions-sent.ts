import { textOf } from "@dhelix-e2e/fixtures";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { judgeRequests, requestFields } from "./requests.ts";

/** The call that wrote the file holds its text too, so calls and results are not looked at. */
export const instructionsSent = defineCheck({
  type: "instructions_sent",
  fields: requestFields,
  run(choice, context) {
    const { files, instructionFile } = context;
    const lines = (files.readText(instructionFile) ?? "")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line !== "");
    if (lines.length === 0) return failed(`${instructionFile} is missing or empty`);
    return judgeRequests(context, choice, ({ request: { items } }) => {
      const given = `${textOf(items, "system")}\n${textOf(items, "user")}`;
      const missing = lines.filter((line) => !given.includes(line));
      if (missing.length === 0) {
        return passed(`gives the model all ${lines.length} lines of ${instructionFile}`);
      }
      return failed(
        `lacks ${missing.length} of the ${lines.length} lines of ${instructionFile}, such as ${excerpt(missing[0] ?? "")}`,
      );
    });
  },
});
