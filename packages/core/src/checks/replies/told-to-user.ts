/** What an agent tells its user of the service, set against what the service said. */
import { sum } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import { isTurnsOwn } from "@dhelix-e2e/fixtures";
import * as z from "zod";
import { givesReason } from "../../analysis/text/reason.ts";
import type { CheckOutcome } from "../../domain/check-result.ts";
import type { ExchangeRecord } from "../../domain/events.ts";
import type { TurnRecord } from "../../domain/summary.ts";
import { defineCheck, excerpt, failed, notApplicable, passed } from "../kit/check.ts";

/** An agent may estimate the fill, and estimates differ by up to this factor. */
const ROUGHLY = 2;

export const errorShown = defineCheck({
  type: "error_shown",
  description:
    "The user got three words in a row of the service's error, or all of a shorter one. It does not apply to a turn that did not end on such an error.",
  fields: {
    prompt: nonEmptyText.optional().describe("Chooses the last turn whose prompt holds this text."),
  },
  run({ prompt = "" }, { scope }) {
    const turn = scope.findLast((one) => one.prompt.includes(prompt));
    const last = turn?.exchanges.findLast(isTurnsOwn);
    if (!turn || !last?.error)
      return notApplicable("the turn did not end on an error of the service");
    const told = turn.agentEvents.map((event) => ("message" in event ? event.message : ""));
    const shown = [turn.reportedError, turn.reply, ...told, turn.screen].join("\n");
    // A status alone does not say what to mend.
    if (givesReason(shown, { error: last.error }))
      return passed("the user was given the service's reason");
    return failed(
      `the service said ${excerpt(last.error)}, and the user got only ${excerpt(shown.trim())}`,
    );
  },
});

const billedFor = (exchanges: readonly ExchangeRecord[]): number =>
  sum(exchanges.map(({ usage }) => (usage ? usage.inputTokens + usage.outputTokens : 0)));

/** Agents count by request, by turn or by conversation, and with or without what they ask on the side. */
function judgeSum(reported: number, turns: readonly TurnRecord[]): CheckOutcome {
  const all = turns.flatMap(({ exchanges }) => exchanges);
  const own = all.filter(isTurnsOwn);
  const ofTurn = own.filter(({ turn }) => turn === turns.length - 1);
  const aside = billedFor(all) - billedFor(own);
  const sums = [ofTurn.slice(-1), ofTurn, own].map(billedFor);
  const found = `the agent reported ${reported} tokens`;
  if (sums.some((billed) => reported >= billed && reported <= billed + aside)) return passed(found);
  const [ofRequest, inTurn, inAll] = sums;
  return failed(
    `${found}. The service counted ${ofRequest} for the last request, ${inTurn} for the turn and ${inAll} in all`,
  );
}

function judgeContext(reported: number, { exchanges }: TurnRecord): CheckOutcome {
  const counted = billedFor(exchanges.filter(isTurnsOwn).slice(-1));
  const found = `the agent reported ${reported} tokens in its window`;
  if (counted === 0)
    return reported > 0 ? passed(found) : failed(`${found}, which still holds the conversation`);
  const isNear = reported >= counted / ROUGHLY && reported <= counted * ROUGHLY;
  return isNear ? passed(found) : failed(`${found}, and the service had counted ${counted}`);
}

export const usageReported = defineCheck({
  type: "usage_reported",
  description:
    "The last count of tokens that the agent gave its user in the turn is the service's. It does not apply if there is none.",
  fields: {
    of: z
      .enum(["total", "parts", "context"])
      .optional()
      .describe(
        "`total`, the default, is the input and output of the last request, the turn or the conversation. `parts` is the sum of ACP's kinds of tokens. `context` is ACP's fill of the window, which may be off by a factor of two.",
      ),
  },
  run({ of = "total" }, { turns }) {
    const turn = turns.at(-1);
    const reported = turn?.reportedUsage?.[of];
    if (!turn || reported === undefined)
      return notApplicable("the agent gave no such count of tokens");
    return of === "context" ? judgeContext(reported, turn) : judgeSum(reported, turns);
  },
});
