import { excerpt, failed, globs, lineAt, passed, readCode } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { CONVENTIONS, type ConventionId } from "../code/conventions.ts";
import { defineProjectCheck, describeGlobs, sourcesOf } from "./project-check.ts";

const MAX_VIOLATIONS_KEPT = 50;

export const convention = defineProjectCheck({
  type: "convention",
  fields: { rule: z.enum(Object.keys(CONVENTIONS) as ConventionId[]), files: globs.optional() },
  onlyReads: true,
  async run({ rule, files: named }, project) {
    const { offence, files: usual, find } = CONVENTIONS[rule];
    const paths = sourcesOf(project, named ?? usual);
    if (paths.length === 0) {
      return failed(`${rule}: no file matches ${describeGlobs(project.dir, named ?? usual)}`, {
        rule,
      });
    }
    const violations: { path: string; line: number; text: string }[] = [];
    for (const path of paths) {
      const text = project.files.readText(path);
      if (text === undefined) return failed(`${rule}: ${path} is too large to read`, { rule });
      const code = await readCode(path, text);
      if (code.syntaxError && !code.places) {
        return failed(`${rule}: ${path} does not parse: ${code.syntaxError}`, { rule });
      }
      const lines = text.split("\n");
      for (const offset of find(code).slice(0, MAX_VIOLATIONS_KEPT)) {
        const line = lineAt(text, offset);
        violations.push({ path, line, text: lines[line - 1]?.trim().slice(0, 200) ?? "" });
      }
    }
    const data = {
      rule,
      files: paths.length,
      violations: violations.slice(0, MAX_VIOLATIONS_KEPT),
    };
    const [first] = violations;
    if (!first) {
      return passed(
        `${rule} holds in ${paths.length} ${paths.length === 1 ? "file" : "files"}`,
        data,
      );
    }
    const more = violations.length > 1 ? `, and ${violations.length - 1} more` : "";
    return failed(
      `${rule}: ${offence} at ${first.path}:${first.line}, ${excerpt(first.text)}${more}`,
      data,
    );
  },
});
