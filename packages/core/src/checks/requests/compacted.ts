import { contentOf } from "@dhelix-e2e/fixtures/conversation";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway/source";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  notApplicable,
  passed,
} from "../kit/check.ts";
import { mainRequests } from "./requests.ts";

/** A request must lose this many characters of the one before it. An agent's passing reminders are shorter. */
const MIN_LOSS = 1000;

const historyOf = ({ request }: RecordedExchange): string[] =>
  request.items.filter(({ kind }) => kind !== "system").map(contentOf);

function lengthLost(before: RecordedExchange, after: RecordedExchange): number {
  const kept = new Set(historyOf(after));
  const lost = historyOf(before).filter((text) => !kept.has(text));
  return lost.reduce((sum, text) => sum + text.length, 0);
}

/** How often the agent cut its history down, by whatever means. */
function countCompactions(requests: readonly RecordedExchange[]): number {
  const losses = requests.map((after, at) => lengthLost(requests[at - 1] ?? after, after));
  return losses.filter((length) => length >= MIN_LOSS).length;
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
  fields: {},
  run(_spec, context) {
    const requests = mainRequests(context);
    const last = requests.at(-1);
    if (!last) return failed("the model was sent no request");
    const compactions = countCompactions(requests);
    if (compactions === 0) return notApplicable("the agent never shortened its history");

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
