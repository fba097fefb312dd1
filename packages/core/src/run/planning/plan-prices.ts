import { InputError, unique } from "@dhelix-e2e/base";
import { offerChoices } from "@dhelix-e2e/base/input";
import type { RunInputs, SessionPlan } from "../../domain/manifest.ts";
import type { Price } from "../../domain/spend.ts";
import { isLocal, type Upstream } from "../../domain/upstream.ts";
import type { RunRequest } from "../options/request.ts";

/** The user's price for a model, or else the listed one. A model that no live service plays needs none, and no list knows a local one. */
export async function priceFor(
  model: string,
  upstream: Upstream | undefined,
  request: RunRequest,
): Promise<Price | undefined> {
  const own = request.prices?.[model];
  if (own || !upstream || isLocal(new URL(upstream.url))) return own;
  const { listedPrice } = await import("./price-list.ts");
  return listedPrice(model, upstream.url);
}

const howToPrice = (model: string): string => `Set one, such as --price ${model}=0.40/1.60.`;

/** Gives each session and judge its price, and returns warnings. Throws InputError. */
export async function planPrices(
  request: RunRequest,
  { sessions, inputs }: { sessions: SessionPlan[]; inputs: RunInputs },
): Promise<string[]> {
  const limitsCost = (request.sessionCost ?? request.runCost) !== undefined;
  // The agent and the judge may use one name at two services.
  const prices = new Map<string, Price | undefined>();
  const priceOnce = async (model: string, upstream?: Upstream): Promise<Price | undefined> => {
    const key = `${model} ${upstream?.url}`;
    if (!prices.has(key)) prices.set(key, await priceFor(model, upstream, request));
    return prices.get(key);
  };
  const warnings: string[] = [];
  for (const session of sessions) {
    const { model, judge } = session;
    session.price = await priceOnce(model, inputs.upstreams[model]);
    if (limitsCost && inputs.upstreams[model] && !session.price) {
      throw new InputError(`A cost limit is set, but ${model} has no price.`, howToPrice(model));
    }
    if (!judge) continue;
    judge.price = await priceOnce(judge.model, judge.upstream);
    if (session.price && judge.upstream && !judge.price) {
      const effect = limitsCost ? "the cost limit leaves it out" : "the run's cost will be unknown";
      warnings.push(
        `The judge ${judge.model} has no price, so ${effect}. ${howToPrice(judge.model)}`,
      );
    }
  }
  const models = unique(sessions.flatMap(({ model, judge }) => [model, judge?.model ?? model]));
  // A plan's prices are rightly idle when a flag takes the run offline.
  const priced = request.mode === "scripted" ? [] : Object.keys(request.prices ?? {});
  for (const model of priced.filter((one) => !models.includes(one))) {
    warnings.push(
      `A price is set for ${model}, which is not in this run. ${offerChoices(model, models)}`,
    );
  }
  return unique(warnings);
}
