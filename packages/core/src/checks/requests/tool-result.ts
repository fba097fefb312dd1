import { contentOf, type Item } from "@dhelix-e2e/fixtures/conversation";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway/source";
import * as z from "zod";
import { tellsOfCut, tellsOfFailure } from "../../analysis/text/mishaps.ts";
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

/** The lines of these kinds that the request after the call is the first to hold. */
function textSentAfter(
  use: ToolUse,
  context: CheckContext,
  kinds: readonly Item["kind"][],
): string {
  const requests = mainRequests(context);
  const at = requests.findIndex(({ turn, index }) => turn === use.turn && index === use.exchange);
  const linesOf = (exchange: RecordedExchange | undefined): string[] =>
    (exchange?.request.items ?? [])
      .filter(({ kind }) => kinds.includes(kind))
      .flatMap((item) => contentOf(item).split("\n"));
  const known = new Set(linesOf(requests[at]));
  const added = linesOf(requests[at + 1]).filter((line) => !known.has(line));
  return added.join("\n");
}

/** An agent may leave an unsound call out of the history, and tell the model of it in a message. */
function messageInPlaceOf(use: ToolUse, context: CheckContext): Result | undefined {
  const calls = context.scope.flatMap(({ toolUses }) => toolUses);
  const isAlone = !calls.some(
    (one) => one !== use && one.turn === use.turn && one.exchange === use.exchange,
  );
  // Among several calls, a new result is another's.
  const results = isAlone ? (["tool_result"] as const) : [];
  const text = textSentAfter(use, context, ["user", "system", ...results]);
  return text === "" ? undefined : { failed: true, text };
}

/** `remark` is what the agent told the model beside the result, which is where some speak of a cut. */
function problemWith(result: Result, spec: Spec, remark: string): string | undefined {
  const text = withJsonUnwrapped(result.text);
  if (spec.failed !== undefined && result.failed !== spec.failed) {
    return result.failed ? "is a failure" : "is a success";
  }
  if (spec.saysItFailed && !tellsOfFailure(text)) return "does not say that the call failed";
  const line =
    spec.shows === undefined ? undefined : firstLineMissing(text, writtenOut(spec.shows));
  if (line !== undefined && !(spec.mayBeCut && [text, remark].some(tellsOfCut))) {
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
    if (!result) return failed(`${subject} never reached the model`, { unanswered: use.id });
    const remark = spec.mayBeCut ? textSentAfter(use, context, ["user", "system"]) : "";
    return withinPatternLimit(() => {
      const problem = problemWith(result, spec, remark);
      if (problem === undefined) return passed(`${subject} ${describeFulfilment(spec)}`);
      return failed(`${subject} ${problem}. The model was told: ${excerpt(result.text)}`);
    });
  },
});
