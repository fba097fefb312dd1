import { expect, test } from "vitest";
import { missingPairing, resolveUpstream } from "../src/domain/upstream.ts";

const KEYS = { OPENAI_API_KEY: "one", ANTHROPIC_API_KEY: "two", AZURE_OPENAI_API_KEY: "three" };
const PROXY = "https://llm.example/v1";

test.each([
  ["https://api.openai.com/v1", {}, "OPENAI_API_KEY"],
  ["https://api.anthropic.com", {}, "ANTHROPIC_API_KEY"],
  ["https://a.services.ai.azure.com", {}, "AZURE_OPENAI_API_KEY"],
  [`${PROXY}/chat/completions`, { OPENAI_BASE_URL: PROXY }, "OPENAI_API_KEY"],
  [PROXY, { ANTHROPIC_BASE_URL: PROXY }, "ANTHROPIC_API_KEY"],
  ["https://openrouter.ai/api/v1", { OPENAI_BASE_URL: "https://openrouter.ai" }, "OPENAI_API_KEY"],
  ["http://127.0.0.1:8080/v1", { OPENAI_BASE_URL: "http://127.0.0.1:8081/v1" }, undefined],
  ["http://192.168.1.9/v1", {}, undefined],
  [`${PROXY}?key=its-own`, {}, undefined],
])("%s, with %j, gets %s", (baseUrl, more, keyName) => {
  const { upstream, secrets } = resolveUpstream({ baseUrl }, { ...KEYS, ...more }, "");
  expect(upstream.keyName).toBe(keyName);
  expect(Object.keys(secrets).filter((name) => name in KEYS)).toEqual(keyName ? [keyName] : []);
});

test.each([
  [PROXY, "none is known to be for that service"],
  ["https://api.openai.com.example/v1", "none is known"],
  ["http://api.openai.com/v1", "none is known"],
  ["https://api.groq.com/openai/v1", "GROQ_API_KEY is not set"],
])("%s is refused", (baseUrl, reason) => {
  expect(() => resolveUpstream({ baseUrl }, KEYS, "")).toThrow(reason);
});

test("a run that was stored without saying who chose its key keeps all but a borrowed one", () => {
  const lack = (url: string, keyName: string) =>
    missingPairing({ url, keyName, secretQuery: {} }, {});
  expect(lack(PROXY, "MY_KEY")).toBeUndefined();
  expect(lack("https://api.openai.com/v1", "OPENAI_API_KEY")).toBeUndefined();
  expect(lack(PROXY, "OPENAI_API_KEY")).toContain(`OPENAI_BASE_URL=${PROXY}`);
});
