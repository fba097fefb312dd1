import { InputError, messageOf } from "@dhelix-e2e/fixtures/errors";
import { type Document, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { offerChoices } from "./suggest.ts";
import { readTextFile } from "./text-file.ts";

const MAX_PROBLEMS_SHOWN = 8;

type Issue = z.core.$ZodIssue;

/** Gives an unquoted `3` or `2.10` back its spelling where text is wanted. Says whether it changed any. */
function restoreText(document: Document, issues: readonly Issue[]): boolean {
  const scalars = issues
    .filter((issue) => issue.code === "invalid_type" && issue.expected === "string")
    .map((issue) => document.getIn(issue.path, true))
    .filter(isScalar)
    .filter((node) => typeof node.value === "number" || typeof node.value === "boolean");
  for (const node of scalars) node.value = node.source;
  return scalars.length > 0;
}

function explain(issue: Issue, document: Document): string {
  const given = document.getIn(issue.path);
  if (issue.code === "unrecognized_keys") return `has no field ${issue.keys.map((key) => `"${key}"`).join(", ")}`;
  if (issue.code === "invalid_type" && given === undefined) return "is missing";
  const choices = issue.code === "invalid_value" ? issue.values : "options" in issue ? issue.options : undefined;
  if (!Array.isArray(choices)) return issue.message;
  return `cannot be "${String(given ?? "")}". ${offerChoices(String(given), choices.map(String))}`;
}

function offsetOf(issue: Issue, document: Document): number {
  const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  for (let depth = path.length; depth > 0; depth--) {
    const node = document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}

/** Reads a YAML or JSON file and validates it. Each mistake is reported with its line. */
export function readDataFile<T>(path: string, schema: z.ZodType<T>): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(readTextFile(path), { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) throw new InputError(`${at(syntax.pos[0])}: ${syntax.message}`, "Fix the YAML or JSON syntax there.");

  const validate = (): z.ZodSafeParseResult<T> => {
    try {
      return schema.safeParse(document.toJS());
    } catch (error) {
      throw new InputError(`${path}: ${messageOf(error)}`, "Use fewer aliases and less nesting.");
    }
  };
  let result = validate();
  if (!result.success && restoreText(document, result.error.issues)) result = validate();
  if (result.success) return result.data;

  const problems = result.error.issues.slice(0, MAX_PROBLEMS_SHOWN).map((issue) => {
    return `${at(offsetOf(issue, document))}: ${issue.path.join(".") || "the file"} ${explain(issue, document)}`;
  });
  throw new InputError(problems.join("\n"));
}
