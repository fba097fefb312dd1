import { contentOf } from "@dhelix-e2e/fixtures/conversation";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway/source";
import * as z from "zod";
import { longText, writtenOut } from "../../domain/long-text.ts";
import type { ToolUse } from "../../domain/summary.ts";
import { type CheckContext, defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { withinPatternLimit } from "../kit/source-files.ts";
import { placeOf } from "../kit/steps.ts";
import { mainRequests } from "./requests.ts";
import {
  fulfilment,
  shortfall,
  wantedFields,
  wantsSomething,
  withJsonUnwrapped,
} from "./wanted-text.ts";

/**
 * Wide on purpose, since agents word their errors freely. Takes "Error: ENOENT", "No such file", "could not find",
 * "0 occurrences" and "Exit code 2". Leaves "Edited a.txt", "(no output)", "OK" and "Exit code: 0".
 */
const SIGNS_OF_FAILURE =
  /error|fail|invalid|unknown|unsupported|unexpected|missing|required|denied|unable|cannot|must\b|\bnot\b|n't\b|\bno (?!output)|\bis a directory|\bE[A-Z]{4,}:|multiple|ambiguous|unique|\b(?:0|[2-9]) (?:occurrences|matches)|abort|cancel|reject|(?:exit|code|status)\D{0,12}[1-9]|오류|실패|없/i;

/** Fields that some agents put in every result. Takes `"error":null`, "Error: (none)" and `failed: false`. */
const EMPTY_ERROR_FIELDS = /\w*(?:error|failed)"?: *(?:null|false|none|\(none\)|"")/gi;

const saysItFailed = (text: string): boolean =>
  SIGNS_OF_FAILURE.test(text.replace(EMPTY_ERROR_FIELDS, ""));

/**
 * Takes "[truncated]", "1,200 lines omitted", "Showing lines 1-2000", "Output too large" and "Use offset to read more".
 * Leaves a result that just stops.
 */
const SIGNS_OF_A_CUT =
  /truncat|omit|elid|\bcut\b|clipped|trimmed|shortened|skipped|dropped|hidden|showing|\bmore\b|remaining|too (?:large|long|big)|exceed|\blimit|offset|saved (?:to|at|in)|full output|partial|\.\.\.|…|생략|잘렸/i;

/** The first line of `content` that `text` does not show in its turn. Line numbers and headings may come between. */
function firstLineMissing(text: string, content: string): string | undefined {
  let from = 0;
  for (const line of content.split(/\r?\n/)) {
    const wanted = line.trim();
    const at = text.indexOf(wanted, from);
    if (at < 0) return wanted;
    from = at + wanted.length;
  }
  return undefined;
}

const fields = {
  call: z.int().optional(),
  ...wantedFields,
  shows: longText.optional(),
  mayBeCut: z.boolean().optional(),
  saysItFailed: z.literal(true).optional(),
  failed: z.boolean().optional(),
};

type Spec = z.infer<z.ZodObject<typeof fields>>;
type Result = NonNullable<ToolUse["result"]>;

/** An agent may leave an unsound call out of the history, and tell the model of it in a message. */
function messageInPlaceOf(use: ToolUse, context: CheckContext): Result | undefined {
  const requests = mainRequests(context);
  const at = requests.findIndex(({ turn, index }) => turn === use.turn && index === use.exchange);
  const linesOf = (exchange: RecordedExchange | undefined): string[] =>
    (exchange?.request.items ?? [])
      .filter(({ kind }) => kind === "user" || kind === "system" || kind === "tool_result")
      .flatMap((item) => contentOf(item).split("\n"));
  const known = new Set(linesOf(requests[at]));
  const added = linesOf(requests[at + 1]).filter((line) => !known.has(line));
  return added.length > 0 ? { failed: true, text: added.join("\n") } : undefined;
}

function problemWith(result: Result, spec: Spec): string | undefined {
  const text = withJsonUnwrapped(result.text);
  if (spec.failed !== undefined && result.failed !== spec.failed) {
    return result.failed ? "is a failure" : "is a success";
  }
  if (spec.saysItFailed && !saysItFailed(text)) return "does not say that the call failed";
  const line =
    spec.shows === undefined ? undefined : firstLineMissing(text, writtenOut(spec.shows));
  if (line !== undefined && !(spec.mayBeCut && SIGNS_OF_A_CUT.test(text))) {
    const silently = spec.mayBeCut ? ", and does not say that it was cut" : "";
    return `lacks the line ${excerpt(line, 80)}${silently}`;
  }
  return shortfall(text, spec);
}

function describeFulfilment(spec: Spec): string {
  const cut = spec.mayBeCut ? ", or says that it was cut" : "";
  const parts = [
    spec.failed !== undefined && (spec.failed ? "is a failure" : "is a success"),
    spec.saysItFailed && "says that the call failed",
    spec.shows !== undefined && `shows every line${cut}`,
    ...fulfilment(spec),
  ];
  return parts.filter(Boolean).join(" and ") || "reached the model";
}

export const toolResult = defineCheck({
  type: "tool_result",
  fields,
  problem(spec) {
    if (spec.mayBeCut && spec.shows === undefined) return 'needs "shows" beside "mayBeCut"';
    const others = [spec.shows, spec.saysItFailed, spec.failed];
    return wantsSomething(spec) || others.some((given) => given !== undefined)
      ? undefined
      : 'needs "all", "any", "none", "pattern", "shows", "saysItFailed" or "failed"';
  },
  run(spec, context) {
    const uses = context.scope.flatMap((turn) => turn.toolUses);
    const use = uses.at(spec.call ?? -1);
    if (!use) return failed(`expected call ${spec.call ?? 0}, but the model made ${uses.length}`);
    const result = use.result ?? (spec.saysItFailed && messageInPlaceOf(use, context));
    const subject = `the result of ${use.name} in ${placeOf(use)}`;
    if (!result) return failed(`${subject} never reached the model`);
    return withinPatternLimit(() => {
      const problem = problemWith(result, spec);
      if (problem === undefined) return passed(`${subject} ${describeFulfilment(spec)}`);
      return failed(`${subject} ${problem}. The model was told: ${excerpt(result.text)}`);
    });
  },
});
