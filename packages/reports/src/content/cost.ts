import { type Group, groupBy, knownSum } from "@dhelix-e2e/base/lists";
import type { SessionReport } from "../model/schema.ts";
import { tokensOf } from "../model/sessions.ts";
import { formatCost, formatTokens, NOTHING } from "../model/wording.ts";
import { type Table, tableOf } from "./table.ts";

/** What one model cost in one session. */
interface Bill {
  model: string;
  isJudge: boolean;
  tokens: number | null;
  costUsd: number | null;
}

function billsOf({ model, source, usage, turns, judgement }: SessionReport): Bill[] {
  const bills: Bill[] = [];
  if (source === "live" || source === "mixed") {
    const costUsd = knownSum(turns.map((turn) => turn.usage.costUsd));
    bills.push({ model, isJudge: false, tokens: tokensOf(usage), costUsd });
  }
  if (judgement?.costUsd !== undefined) {
    bills.push({ model: judgement.model, isJudge: true, tokens: null, costUsd: judgement.costUsd });
  }
  return bills;
}

const costOf = (bills: Group<Bill>): number | null => knownSum(bills.map(({ costUsd }) => costUsd));

function whyUnknown(bills: Group<Bill>): string[] {
  if (costOf(bills) !== null) return [];
  const [{ model, isJudge }] = bills;
  const advice = `Give the next run \`--price ${model}=INPUT/OUTPUT\`, in US dollars for a million tokens.`;
  if (isJudge) return [`The judge ${model} has no price, or did not state its usage. ${advice}`];
  const lacksPrice = bills.some(({ costUsd, tokens }) => costUsd === null && tokens !== null);
  return [
    lacksPrice
      ? `${model} has no price. ${advice}`
      : `Not every reply of ${model} stated its usage.`,
  ];
}

function describeTokens(bills: Group<Bill>): string {
  return bills[0].isJudge ? NOTHING : formatTokens(knownSum(bills.map(({ tokens }) => tokens)));
}

/** It has rows only where the run's one total does not say it all. */
export function costTable(sessions: readonly SessionReport[]): Table {
  const models = groupBy(sessions.flatMap(billsOf), ({ model, isJudge }) => [model, isJudge]);
  const notes = models.flatMap(whyUnknown);
  return tableOf<Group<Bill>>(
    "Cost by model",
    models.length > 1 || notes.length > 0 ? models : [],
    [
      ["Model", ([{ model, isJudge }]) => (isJudge ? `${model}, as the judge` : model)],
      ["Sessions", (bills) => `${bills.length}`],
      ["Total tokens", describeTokens],
      ["Total cost", (bills) => formatCost(costOf(bills))],
    ],
    notes,
  );
}
