import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { findPhrase, lineAt } from "../../analysis/text/phrases.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";

export const fileContains = defineCheck({
  type: "file_contains",
  filesOnly: true,
  fields: { path: workspacePath, substring: nonEmptyText },
  run({ path, substring }, { files }) {
    const wanted = `expected ${excerpt(substring)} in ${path}`;
    const text = files.readText(path)?.normalize("NFC");
    if (text === undefined) return failed(`${wanted}, but there is no such file`);
    const phrase = substring.normalize("NFC");
    const [whole] = findPhrase(text, phrase);
    if (whole !== undefined) {
      return passed(`${path}:${lineAt(text, whole)} contains ${excerpt(substring)}`);
    }
    if (!text.includes(phrase)) return failed(`${wanted}, found ${excerpt(text)}`);
    const line = lineAt(text, text.indexOf(phrase));
    const content = excerpt(text.split("\n")[line - 1]?.trim() ?? "");
    return failed(
      `${wanted}, found it only within a longer number or expression at line ${line}: ${content}`,
    );
  },
});
