import { InputError } from "@dhelix-e2e/base/errors";
import { offerChoices } from "@dhelix-e2e/base/input/suggest";
import type { RunInputs, SessionPlan } from "../../domain/manifest.ts";
import type { Price } from "../../domain/spend.ts";
import type { Upstream } from "../../domain/upstream.ts";
import type { RunRequest } from "../options/request.ts";

/** The user's price for a model, or else the listed one. A model that no live service plays needs none. */
export async function priceFor(
  model: string,
  upstream: Upstream | undefined,
  request: RunRequest,
): Promise<Price | undefined> {
  const own = request.prices?.[model];
  if (own || !upstream) return own;
  const { listedPrice } = await import("./price-list.ts");
  const listed = listedPrice(model, upstream.url);
  if (listed || (request.sessionCost ?? request.runCost) === undefined) return listed;
  throw new InputError(
    `A cost limit is set, but ${model} has no price.`,
    `Set one, such as --price ${model}=0.40/1.60.`,
  );
}

/** Gives each session and judge its price. Throws InputError. */
export async function planPrices(
  request: RunRequest,
  { sessions, inputs }: { sessions: SessionPlan[]; inputs: RunInputs },
  warn: ((message: string) => void) | undefined,
): Promise<void> {
  const prices = new Map<string, Price | undefined>();
  const price = async (
    model: string,
    upstream: Upstream | undefined,
  ): Promise<Price | undefined> => {
    if (!prices.get(model)) prices.set(model, await priceFor(model, upstream, request));
    return prices.get(model);
  };
  for (const session of sessions) {
    session.price = await price(session.model, inputs.upstreams[session.model]);
    if (session.judge)
      session.judge.price = await price(session.judge.model, session.judge.upstream);
  }
  const models = [...prices.keys()];
  const unused = Object.keys(request.prices ?? {}).filter((model) => !models.includes(model));
  // A plan's prices are rightly idle when a flag takes the run offline.
  if (request.mode === "scripted") return;
  for (const model of unused)
    warn?.(`A price is set for ${model}, which is not in this run. ${offerChoices(model, models)}`);
}
