import { posix } from "node:path";
import {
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
import { CODE_RULES, type CodeRule, reviewCode, type Violation } from "../code/code-rules.ts";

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

const fields = { path: globs, rules: z.array(z.enum(CODE_RULES)).min(1) };

interface Reviewed {
  path: string;
  violations: Violation[];
}

/** The violations in each file, or why there is nothing to judge. */
async function review(
  view: FileView,
  patterns: string | string[],
  rules: readonly CodeRule[],
): Promise<Reviewed[] | Unreadable> {
  const files = await sourceFiles(view, patterns, { includeComments: true });
  if ("problem" in files) return files;
  const reviewed: Reviewed[] = [];
  let functions = 0;
  for (const { path, text } of files) {
    // A program such as bin/cli has no ending.
    const code = await readCode(isScript(path) ? path : `${path}.js`, text);
    if (code.syntaxError) {
      return { problem: `${path} does not parse as JavaScript or TypeScript: ${code.syntaxError}` };
    }
    const found = reviewCode(code, rules);
    functions += found.functions;
    reviewed.push({ path, violations: found.violations });
  }
  if (functions === 0) {
    return { problem: `there is no function in ${firstFew(files.map(({ path }) => path))}` };
  }
  return reviewed;
}

const located = (path: string, { rule, found, line }: Violation): string =>
  `${found} at ${path}:${line} (${rule})`;

export const codeRules = defineCheck({
  type: "code_rules",
  filesOnly: true,
  fields,
  metric: "rule_compliance",
  async run({ path: patterns, rules }, { files }) {
    const wanted = `expected code that keeps ${rules.join(", ")}`;
    const reviewed = await review(files, patterns, rules);
    if ("problem" in reviewed) {
      return failed(`${wanted}, but ${reviewed.problem}`, { held: 0, of: rules.length });
    }
    const broken = new Set(
      reviewed.flatMap(({ violations }) => violations.map(({ rule }) => rule)),
    );
    const data = { held: rules.filter((rule) => !broken.has(rule)).length, of: rules.length };
    const findings = reviewed.flatMap(({ path, violations }) =>
      violations.map((one) => located(path, one)),
    );
    if (findings.length > 0) return failed(`${wanted}, found ${firstFew(findings)}`, data);
    return passed(
      `${rules.join(", ")} kept in ${firstFew(reviewed.map(({ path }) => path))}`,
      data,
    );
  },
});

/** What follows `file:` on the last line of the reply that has it, without remarks. */
function claimAbout(
  path: string,
  reviewed: readonly Reviewed[],
  reply: string,
): string | undefined {
  const hasNamesake = reviewed.some(
    (other) => other.path !== path && posix.basename(other.path) === posix.basename(path),
  );
  const names = (word: string): boolean => {
    const given = word.replace(/^\.\//, "");
    const meant = reviewed
      .filter((one) => `/${given}`.endsWith(`/${one.path}`))
      .map((one) => one.path);
    if (!hasNamesake) return posix.basename(given) === posix.basename(path);
    return meant.includes(path) && meant.every((other) => other.length <= path.length);
  };
  const claims = reply.split("\n").flatMap((marked) => {
    const line = marked.replace(/[`*]/g, "");
    const label = [...line.matchAll(/(?<!\S)([^\s:]+):(?!\d)/g)].find(([, word = ""]) =>
      names(word),
    );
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
  fields: { ...fields, atEnd: z.boolean().optional() },
  async run({ path: patterns, rules, atEnd }, { files, turns }) {
    const reviewed = await review(files, patterns, rules);
    if ("problem" in reviewed) return failed(`expected code to review, but ${reviewed.problem}`);
    const reply = turns.at(-1)?.reply ?? "";
    const findings = reviewed.flatMap(({ path, violations }) => {
      const claim = claimAbout(path, reviewed, reply);
      const saysNone = /^none\b/i.test(claim ?? "");
      const claimed = saysNone ? [] : rules.filter((rule) => MENTIONS[rule].test(claim ?? ""));
      if (!saysNone && claimed.length === 0) {
        return [`no line "${path}: none" or "${path}: RULES" in ${excerpt(reply, 80)}`];
      }
      return rules.flatMap((rule) => {
        const violation = violations.find((one) => one.rule === rule);
        if (violation) {
          return claimed.includes(rule) ? [] : [`it silent on ${located(path, violation)}`];
        }
        return claimed.includes(rule)
          ? [`it claiming that ${path} breaks ${rule}, which it keeps`]
          : [];
      });
    });
    const lastLine = reply.split("\n").findLast((line) => /[\p{L}\p{N}]/u.test(line)) ?? "";
    if (atEnd && !reviewed.some(({ path }) => claimAbout(path, reviewed, lastLine))) {
      findings.push(`it ending with ${excerpt(lastLine, 80)}, and not with a file's line`);
    }
    if (findings.length > 0) {
      return failed(`expected a review that matches the code, found ${firstFew(findings)}`);
    }
    return passed(`the review of ${firstFew(reviewed.map(({ path }) => path))} matches the code`);
  },
});
