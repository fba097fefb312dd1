import { type Group, groupBy, knownSum } from "@dhelix-e2e/base/lists";
import type { SessionReport } from "../model/schema.ts";
import { tokensOf } from "../model/sessions.ts";
import { formatCost, formatTokens } from "../model/wording.ts";
import { type Table, tableOf } from "./table.ts";

type OfModel = Group<SessionReport>;

const costOf = (sessions: OfModel): number | null =>
  knownSum(sessions.map(({ usage }) => usage.costUsd));

function whyUnknown(sessions: OfModel): string[] {
  if (costOf(sessions) !== null) return [];
  const [{ model }] = sessions;
  const lacksPrice = sessions.some(
    ({ usage }) => usage.costUsd === null && tokensOf(usage) !== null,
  );
  return [
    lacksPrice
      ? `${model} has no price. Give the next run \`--price ${model}=INPUT/OUTPUT\`, in US dollars for a million tokens.`
      : `Not every reply of ${model} stated its usage.`,
  ];
}

/** It has rows only where the run's one total does not say it all. */
export function costTable(sessions: readonly SessionReport[]): Table {
  const paid = sessions.filter(({ source }) => source === "live" || source === "mixed");
  const models = groupBy(paid, ({ model }) => model);
  const notes = models.flatMap(whyUnknown);
  return tableOf<OfModel>(
    "Cost by model",
    models.length > 1 || notes.length > 0 ? models : [],
    [
      ["Model", ([{ model }]) => model],
      ["Sessions", (same) => `${same.length}`],
      ["Total tokens", (same) => formatTokens(knownSum(same.map(({ usage }) => tokensOf(usage))))],
      ["Total cost", (same) => formatCost(costOf(same))],
    ],
    notes,
  );
}
