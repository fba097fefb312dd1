/** The prices that ship with `@pydantic/genai-prices`. Nothing is fetched. It is large, so load this file lazily. */
import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Price, Rates } from "../../domain/spend.ts";

/** The package does not state its own date. A test holds the version to the one that is installed. */
export const PRICE_LIST = "genai-prices 0.1.13 of 2026-10-15";

function ratesOver(tokens: number, listed: ModelPrice): Rates {
  const rate = (name: string): number | undefined => {
    const price = listed[name];
    if (typeof price !== "object") return price;
    return price.tiers.findLast(({ start }) => start <= tokens)?.price ?? price.base;
  };
  const input = rate("input_mtok") ?? 0;
  return {
    input,
    output: rate("output_mtok") ?? 0,
    cachedInput: rate("cache_read_mtok"),
    cacheWrite: rate("cache_write_mtok") ?? input,
  };
}

/** What the service at `url` asks for a model or, if it is not listed, what the model's maker asks. */
export function listedPrice(model: string, url: string): Price | undefined {
  const found = calcPrice({}, model, { providerApiUrl: url }) ?? calcPrice({}, model);
  const listed = found?.model_price;
  if (listed?.input_mtok === undefined) return undefined;
  const starts = Object.values(listed).flatMap((price) =>
    typeof price === "object" ? price.tiers.map(({ start }) => start) : [],
  );
  const tiers = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((start) => ({ ...ratesOver(start, listed), overTokens: start }));
  const rates = ratesOver(0, listed);
  return { ...rates, tiers: tiers.length > 0 ? tiers : undefined, listedIn: PRICE_LIST };
}
