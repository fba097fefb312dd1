import { argumentTexts } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import {
  BYPASSES_GATEWAY,
  type CheckContext,
  failed,
  notApplicable,
  unverified,
} from "../kit/check.ts";

/** Which of the requests in a check's scope it speaks of. */
export const requestFields = {
  request: z
    .enum(["last", "first", "every", "some"])
    .optional()
    .describe(
      "Which of the requests must fit. The default is `every` for `request_setting` and `tool_offered`, and otherwise `last`.",
    ),
  subagent: z
    .union([z.boolean(), z.string().min(1)])
    .optional()
    .describe(
      "With `true`, only the requests of sub-agents count, and with `false` none of them. A text chooses the sub-agents whose task holds it.",
    ),
  side: z
    .literal(true)
    .optional()
    .describe(
      "Looks at the side requests alone, which are otherwise left out. The check does not apply if there is none.",
    ),
};
type Choice = z.infer<z.ZodObject<typeof requestFields>>;

const placeOf = ({ turn, index }: RecordedExchange): string => `request ${index} of turn ${turn}`;

/** The requests of the conversation itself, without side requests. */
export function mainRequests(
  { scope, exchanges }: CheckContext,
  subagent?: Choice["subagent"],
): RecordedExchange[] {
  const isChosen = (startedBy: string | undefined): boolean => {
    if (typeof subagent !== "string") return subagent !== (startedBy === undefined);
    const call = scope.flatMap(({ toolUses }) => toolUses).find(({ id }) => id === startedBy);
    return call !== undefined && argumentTexts(call).some(({ text }) => text.includes(subagent));
  };
  return exchanges().filter(({ turn, index }) => {
    const record = scope.find((one) => one.index === turn);
    const exchange = record?.exchanges.find((one) => one.index === index);
    return exchange?.side === false && isChosen(exchange.subagent);
  });
}

const sideRequests = ({ scope, exchanges }: CheckContext): RecordedExchange[] =>
  exchanges().filter(({ turn, index }) =>
    scope
      .flatMap((one) => one.exchanges)
      .some((one) => one.side && one.turn === turn && one.index === index),
  );

/** Whether the service refused a request as too long. */
export const filledWindow = ({ scope }: CheckContext): boolean =>
  scope.some(({ exchanges }) => exchanges.some(({ failure }) => failure === "too_long"));

/** Judges the chosen requests one by one. The message of `judge` goes on from the request's name. */
export function judgeRequests(
  context: CheckContext,
  { request: choice = "last", subagent, side }: Choice,
  judge: (exchange: RecordedExchange) => CheckOutcome,
): CheckOutcome {
  if (context.agent?.direct) return unverified(BYPASSES_GATEWAY);
  const all = side ? sideRequests(context) : mainRequests(context, subagent);
  if (side && all.length === 0) return notApplicable("the agent sent no side request");
  const chosen = { first: all.slice(0, 1), last: all.slice(-1), every: all, some: all }[choice];
  let outcome = failed(`the model was sent no request${subagent ? " by such a sub-agent" : ""}`);
  for (const exchange of chosen) {
    const own = judge(exchange);
    outcome = { ...own, message: `${placeOf(exchange)} ${own.message}` };
    // Reports show the request that failed.
    const request = { turn: exchange.turn, exchange: exchange.index };
    if (own.verdict === "failed") outcome.data = { ...own.data, request };
    const settlesIt = (own.verdict === "passed") === (choice === "some");
    if (settlesIt) return outcome;
  }
  if (chosen.length < 2) return outcome;
  return { ...outcome, message: `${outcome.message}, like the ${chosen.length - 1} before it` };
}
