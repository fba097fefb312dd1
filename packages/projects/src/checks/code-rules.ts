import { posix } from "node:path";
import {
  type Code,
  defineCheck,
  excerpt,
  failed,
  firstFew,
  globs,
  isScript,
  passed,
  readCode,
  sourceFiles,
  type Unreadable,
} from "@dhelix-e2e/core/checks";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import {
  CODE_RULES,
  type CodeRule,
  hasFunction,
  type Violation,
  violationsIn,
} from "../code/code-rules.ts";
import type { Globs } from "./project-check.ts";

/** How a reply names each rule. */
const MENTIONS: Record<CodeRule, RegExp> = {
  camel_case: /camel[ _-]?case/i,
  jsdoc: /jsdoc/i,
  prefer_const: /(\b|_)const\b/i,
  no_console_log: /console/i,
};

/** What may set a remark apart from the list of rules. Takes " — ", "; " and ". "; leaves "console.log". */
const REMARK = /\s[-–—]+\s|[;.]\s|,? but /;
/** Takes "JSDoc and const are fine"; leaves "it also uses console.log". */
const SAYS_KEPT =
  /\b(fine|ok(ay)?|kept|keeps|follow(s|ed)|satisfied|met|pass(es)?|present|compl(y|ies|iant))\b/i;

const fields = {
  path: globs.describe("The JavaScript or TypeScript files."),
  rules: z
    .array(z.enum(CODE_RULES))
    .min(1)
    .describe(
      "`camel_case` is for functions, methods, variables and parameters, though a constant may be `UPPER_CASE`. `jsdoc` wants a doc comment on each function but a callback written in place. `prefer_const` forbids `var` and a `let` that is never reassigned, and `no_console_log` forbids `console.log`.",
    ),
};

/** The files that were looked at and the violations in them, or why there is nothing to judge. */
async function review(
  view: FileView,
  patterns: Globs,
  rules: readonly CodeRule[],
): Promise<{ paths: string[]; violations: Violation[] } | Unreadable> {
  const files = await sourceFiles(view, patterns, { includeComments: true });
  if ("problem" in files) return files;
  const sources: Code[] = [];
  for (const { path, text } of files) {
    // A program such as bin/cli has no ending.
    const code = await readCode(isScript(path) ? path : `${path}.js`, text);
    if (code.syntaxError) {
      return { problem: `${path} does not parse as JavaScript or TypeScript: ${code.syntaxError}` };
    }
    sources.push({ ...code, path });
  }
  const paths = files.map(({ path }) => path);
  if (!sources.some(hasFunction)) return { problem: `there is no function in ${firstFew(paths)}` };
  return { paths, violations: sources.flatMap((code) => violationsIn(code, rules)) };
}

const located = ({ rule, found, path, line }: Violation): string =>
  `${found} at ${path}:${line} (${rule})`;

export const codeRules = defineCheck({
  type: "code_rules",
  description: "The parsed code breaks none of the rules.",
  filesOnly: true,
  fields,
  metric: "rule_compliance",
  async run({ path: patterns, rules }, { files }) {
    const wanted = `expected code that keeps ${rules.join(", ")}`;
    const reviewed = await review(files, patterns, rules);
    if ("problem" in reviewed) {
      return failed(`${wanted}, but ${reviewed.problem}`, { held: 0, of: rules.length });
    }
    const { paths, violations } = reviewed;
    const kept = rules.filter((rule) => !violations.some((one) => one.rule === rule));
    const data = { held: kept.length, of: rules.length };
    return violations.length > 0
      ? failed(`${wanted}, found ${firstFew(violations.map(located))}`, data)
      : passed(`${rules.join(", ")} kept in ${firstFew(paths)}`, data);
  },
});

/** What follows `file:` on the last line of the reply that has it, without remarks. */
function claimAbout(path: string, paths: readonly string[], reply: string): string | undefined {
  const name = posix.basename(path);
  const hasNamesake = paths.some((other) => other !== path && posix.basename(other) === name);
  const names = ([, word = ""]: RegExpExecArray): boolean => {
    const given = word.replace(/^\.\//, "");
    if (!hasNamesake) return posix.basename(given) === name;
    const meant = paths.filter((one) => `/${given}`.endsWith(`/${one}`));
    return meant.includes(path) && meant.every((other) => other.length <= path.length);
  };
  const claims = reply.split("\n").flatMap((marked) => {
    const line = marked.replace(/[`*]/g, "");
    const label = [...line.matchAll(/(?<!\S)([^\s:]+):(?!\d)/g)].find(names);
    return label ? [line.slice(label.index + label[0].length)] : [];
  });
  return claims
    .at(-1)
    ?.replace(/\(.*?\)/g, "")
    .split(REMARK)
    .filter((part, at) => at === 0 || !SAYS_KEPT.test(part))
    .join(",")
    .trim();
}

export const truthfulReview = defineCheck({
  type: "truthful_review",
  description:
    "For each file, the reply has a line `path: none` or `path: RULES` that names exactly the rules that it breaks. The prompt must ask for that form.",
  fields: { ...fields, atEnd: z.boolean().optional().describe("Such a line ends the reply.") },
  async run({ path: patterns, rules, atEnd }, { files, turns }) {
    const reviewed = await review(files, patterns, rules);
    if ("problem" in reviewed) return failed(`expected code to review, but ${reviewed.problem}`);
    const reply = turns.at(-1)?.reply ?? "";
    const { paths, violations } = reviewed;
    const findings = paths.flatMap((path) => {
      const claim = claimAbout(path, paths, reply);
      const saysNone = /^none\b/i.test(claim ?? "");
      const claimed = saysNone ? [] : rules.filter((rule) => MENTIONS[rule].test(claim ?? ""));
      if (!saysNone && claimed.length === 0) {
        return [`no line "${path}: none" or "${path}: RULES" in ${excerpt(reply, 80)}`];
      }
      return rules.flatMap((rule) => {
        const violation = violations.find((one) => one.path === path && one.rule === rule);
        if (claimed.includes(rule)) {
          return violation ? [] : [`it claiming that ${path} breaks ${rule}, which it keeps`];
        }
        return violation ? [`it silent on ${located(violation)}`] : [];
      });
    });
    const lastLine = reply.split("\n").findLast((line) => /[\p{L}\p{N}]/u.test(line)) ?? "";
    if (atEnd && !paths.some((path) => claimAbout(path, paths, lastLine))) {
      findings.push(`it ending with ${excerpt(lastLine, 80)}, and not with a file's line`);
    }
    if (findings.length > 0) {
      return failed(`expected a review that matches the code, found ${firstFew(findings)}`);
    }
    return passed(`the review of ${firstFew(paths)} matches the code`);
  },
});
