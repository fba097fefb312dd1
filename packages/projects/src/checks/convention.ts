import type { CheckOutcome } from "@dhelix-e2e/core";
import { excerpt, failed, globs, lineAt, passed, readCode } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { CONVENTIONS, type ConventionId } from "../code/conventions.ts";
import { defineProjectCheck, describeGlobs, sourcesOf } from "./project-check.ts";

const MAX_VIOLATIONS_KEPT = 50;

export const convention = defineProjectCheck({
  type: "convention",
  description:
    "Some file matches, and none breaks the rule. It only reads, so it needs no toolchain.",
  fields: {
    rule: z
      .enum(Object.keys(CONVENTIONS) as ConventionId[])
      .describe(
        "The convention. `script-setup-only` is for Vue, `no-field-injection` forbids `@Autowired`, `@Inject` and `@Resource` on a field, `no-system-out` also forbids `System.err` and `printStackTrace()`, and `no-dependencies` reads `package.json`.",
      ),
    files: globs
      .optional()
      .describe("The files to look at. By default, those of the rule's language."),
  },
  onlyReads: true,
  async run({ rule, files: named }, project) {
    const { offence, files: usual, find } = CONVENTIONS[rule];
    const cannotJudge = (why: string): CheckOutcome => failed(`${rule}: ${why}`, { rule });
    const wanted = named ?? usual;
    const paths = sourcesOf(project, wanted);
    if (paths.length === 0) return cannotJudge(`no file matches ${describeGlobs(project, wanted)}`);
    const violations: { path: string; line: number; text: string }[] = [];
    for (const path of paths) {
      const text = project.files.readText(path);
      if (text === undefined) return cannotJudge(`${path} is too large to read`);
      const code = await readCode(path, text);
      if (code.syntaxError && !code.places) {
        return cannotJudge(`${path} does not parse: ${code.syntaxError}`);
      }
      const lines = text.split("\n");
      for (const offset of find(code).slice(0, MAX_VIOLATIONS_KEPT)) {
        const line = lineAt(text, offset);
        violations.push({ path, line, text: lines[line - 1]?.trim().slice(0, 200) ?? "" });
      }
    }
    const listed = violations.slice(0, MAX_VIOLATIONS_KEPT);
    const data = { rule, files: paths.length, violations: listed };
    const [first] = violations;
    const noun = paths.length === 1 ? "file" : "files";
    if (!first) return passed(`${rule} holds in ${paths.length} ${noun}`, data);
    const found = `${offence} at ${first.path}:${first.line}, ${excerpt(first.text)}`;
    const more = violations.length > 1 ? `, and ${violations.length - 1} more` : "";
    return failed(`${rule}: ${found}${more}`, data);
  },
});
