import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { costOf } from "../src/domain/spend.ts";
import { priceFor } from "../src/run/planning/plan-prices.ts";
import { listedPrice, PRICE_LIST } from "../src/run/planning/price-list.ts";

const MILLION = 1_000_000;

test("a cache write costs more than plain input, and a read less", () => {
  const usage = {
    inputTokens: 2 * MILLION,
    outputTokens: 0,
    cachedTokens: MILLION,
    cacheWriteTokens: MILLION,
  };
  expect(costOf(usage, { input: 3, output: 15, cachedInput: 0.3 })).toBeCloseTo(4.05);
  expect(costOf(usage, listedPrice("claude-sonnet-4-0", "https://api.anthropic.com"))).toBeCloseTo(
    4.05,
  );
});

test("a long request is priced at its tier, and an unlisted model is unknown, not free", () => {
  const price = listedPrice("gemini-2.5-pro", "https://generativelanguage.googleapis.com");
  const perMillion = (inputTokens) =>
    (costOf({ inputTokens, outputTokens: 0, cachedTokens: 0 }, price) / inputTokens) * MILLION;
  expect([perMillion(100_000), perMillion(400_000)]).toEqual([1.25, 2.5]);
  expect(listedPrice("my-own-model", "http://127.0.0.1:8080/v1")).toBeUndefined();
});

test("a local model with a hosted model's name has only the price that the user gives", async () => {
  const priceAt = (url, prices?) => priceFor("gpt-4.1", { url, secretQuery: {} }, { prices });
  expect(await priceAt("https://api.openai.com/v1")).toMatchObject({ listedIn: PRICE_LIST });
  expect(await priceAt("http://127.0.0.1:11434/v1")).toBeUndefined();
  expect(await priceAt("http://gpu.lan/v1")).toBeUndefined();
  const own = { input: 1, output: 2 };
  expect(await priceAt("http://127.0.0.1:4000/v1", { "gpt-4.1": own })).toBe(own);
});

test("the price list names the version that is installed", () => {
  const { dependencies } = JSON.parse(
    readFileSync(new URL("../package.json", import.meta.url), "utf8"),
  );
  expect(PRICE_LIST).toContain(` ${dependencies["@pydantic/genai-prices"]} `);
});
