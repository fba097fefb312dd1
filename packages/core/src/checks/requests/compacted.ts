import { contentOf } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  notApplicable,
  passed,
} from "../kit/check.ts";
import { filledWindow, mainRequests } from "./requests.ts";

/** Old output that is trimmed in its place must lose this many characters. An agent's passing reminders are shorter. */
const MIN_LOSS = 1000;

/** The fold tells of prompts and calls that left, and not of output that gave way to a note. */
function trimsOutput(before: RecordedExchange, after: RecordedExchange): boolean {
  const kept = new Set(after.request.items.map(contentOf));
  const lost = before.request.items.filter(
    (item) => item.kind !== "system" && !kept.has(contentOf(item)),
  );
  return lost.map(contentOf).join("").length >= MIN_LOSS;
}

const holdsResult = ({ request }: RecordedExchange, id: string): boolean =>
  request.items.some((item) => item.kind === "tool_result" && item.id === id);

/** How often the agent cut its history down, by whatever means. */
function countCompactions({ scope }: CheckContext, requests: readonly RecordedExchange[]): number {
  const shortened = requests.filter((after, at) => {
    const before = requests[at - 1];
    const turn = scope.find(({ index }) => index === after.turn);
    const history = turn?.exchanges.find(({ index }) => index === after.index)?.history;
    if (history?.left) return true;
    if (!before) return false;
    // A call that is dropped as soon as it is made was in no request, so it is never seen to leave. It may come later.
    const calls = turn?.toolUses.filter(({ exchange }) => exchange === after.index - 1) ?? [];
    const isDropped = ({ id, result }: (typeof calls)[number]): boolean =>
      !result || requests.findIndex((one) => holdsResult(one, id)) > at;
    if (calls.length > 0 && calls.every(isDropped)) return true;
    return (history?.kept ?? 0) < before.request.items.length && trimsOutput(before, after);
  });
  return shortened.length;
}

/** The planted facts that the simulated provider put in a reply which the agent asked for, or used, as a summary. */
function summarisedFacts({ suite, scope }: CheckContext): string[] {
  const exchanges = scope.flatMap((turn) => turn.exchanges);
  const standIns = exchanges.flatMap(({ history }) => history?.summary ?? []);
  // Older logs say nothing of the history. In them, only a summary held facts.
  const isOlder = exchanges.every(({ history }) => history === undefined);
  const summaries = exchanges.filter(
    ({ turn, index, side, purpose }) =>
      (isOlder && side) ||
      purpose === "summary" ||
      standIns.some((one) => one.turn === turn && one.index === index),
  );
  const facts = suite.provider?.facts ?? [];
  return facts.filter((fact) => summaries.some(({ text }) => text.includes(fact)));
}

/**
 * An agent may drop old tool output, so a fact from there may go. But what it had summarised it meant to keep, and
 * that must still reach the model.
 */
export const compacted = defineCheck({
  type: "compacted",
  description:
    "The agent shortened its history, and the last request holds every fact that a summary held. It does not apply to an agent that never shortens it, unless a request was refused as too long.",
  fields: {
    compacted: z
      .boolean()
      .optional()
      .describe("With `false`, the agent must have shortened nothing."),
  },
  run({ compacted = true }, context) {
    const requests = mainRequests(context);
    const last = requests.at(-1);
    if (!last) return failed("the model was sent no request");
    const compactions = countCompactions(context, requests);
    if (!compacted) {
      return compactions === 0
        ? passed("the history stayed whole")
        : failed("the agent shortened its history");
    }
    if (compactions === 0 && filledWindow(context)) {
      return failed("the history outgrew the window, and the agent never shortened it");
    }
    if (compactions === 0) {
      const outcome = notApplicable(
        "the window never filled: the agent never shortened its history",
      );
      return context.suite.kind === "drill" ? { ...outcome, hardSpot: true } : outcome;
    }

    const shown = last.request.items.map(contentOf);
    const lost = summarisedFacts(context).filter(
      (fact) => !shown.some((one) => one.includes(fact)),
    );
    const times = compactions === 1 ? "once" : `${compactions} times`;
    if (lost.length === 0) {
      return passed(`the history was shortened ${times}, and all that was summarised was kept`);
    }
    return failed(
      `the history was shortened ${times}, and the last request lacks ${lost.map((fact) => excerpt(fact)).join(", ")}, which a summary held`,
    );
  },
});
