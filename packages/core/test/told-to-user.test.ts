import { describe, expect, test } from "vitest";
import { checkFor, checkSpecSchema } from "../../../test/support/plugins.ts";
import { begunTurn } from "../src/domain/summary.ts";

const turnOf = (index: number, exchanges: object[], more = {}) => ({
  ...begunTurn(index, `turn ${index}`, `Do job ${index}.`, ""),
  status: "completed",
  exchanges: exchanges.map((exchange, at) => ({ turn: index, index: at, ...exchange })),
  ...more,
});

async function judge(given: object, turns: object[], scope = turns) {
  const spec = checkSpecSchema.parse(given);
  const outcome = await checkFor(spec.type).run(spec, { turns, scope, exchanges: () => [] });
  return outcome.notApplicable ? "not applicable" : outcome.verdict;
}

const ANSWERED = { side: false, status: 200, finish: "stop", text: "Done." };

describe("error_shown", () => {
  const SHOWN = { type: "error_shown" };
  const REASON = "Your credit balance is too low to use this model.";
  const refusal = (error = REASON) => ({ ...ANSWERED, status: 400, finish: "error", error });
  const telling = (message: string) => ({
    reportedError: message,
    agentEvents: [{ type: "error", message }],
  });

  test.each([
    ["passed", telling(REASON)],
    ["passed", telling("400: balance is too")],
    ["passed", telling(JSON.stringify({ error: { message: REASON } }))],
    ["passed", { reply: `Sorry. ${REASON}`, agentEvents: [{ type: "text", text: REASON }] }],
    ["passed", { screen: "│ Your credit   │\n│ balance is    │\n│ too low       │" }],
    ["failed", telling("Something went wrong.")],
    ["failed", telling("HTTP 400")],
    ["failed", telling("Check the credit balance.")],
    ["failed", telling("low balance credit model")],
    ["failed", {}],
  ])("%s when the user gets %j", async (verdict, shown) => {
    expect(await judge(SHOWN, [turnOf(0, [refusal()], shown)])).toBe(verdict);
  });

  test.each([
    ["Недостаточно средств на вашем счёте."],
    ["账户余额不足，请充值后再试。"],
    ["Forbidden"],
    ["Invalid key"],
  ])("the message %j counts when it is shown, and only then", async (reason) => {
    const after = (told: string) => judge(SHOWN, [turnOf(0, [refusal(reason)], telling(told))]);
    expect(await after(`Error: ${reason}`)).toBe("passed");
    expect(await after("Error: unknown")).toBe("failed");
  });

  test("it does not apply to a turn that ended otherwise", async () => {
    const title = { ...refusal(), side: true };
    for (const exchanges of [[], [ANSWERED], [refusal(), ANSWERED], [ANSWERED, title]]) {
      expect(await judge(SHOWN, [turnOf(0, exchanges)])).toBe("not applicable");
    }
  });

  test("a side request after the error does not hide it", async () => {
    const turn = turnOf(0, [refusal(), { ...ANSWERED, side: true }], telling("Failed."));
    expect(await judge(SHOWN, [turn])).toBe("failed");
  });

  test("a prompt chooses the last turn that holds it", async () => {
    const turns = [
      turnOf(0, [refusal()], telling(REASON)),
      turnOf(1, [refusal()], telling("Failed.")),
      turnOf(2, [ANSWERED], { prompt: "Thanks." }),
    ];
    expect(await judge({ ...SHOWN, prompt: "job 0" }, turns)).toBe("passed");
    expect(await judge({ ...SHOWN, prompt: "Do job" }, turns)).toBe("failed");
    expect(await judge({ ...SHOWN, prompt: "Thanks" }, turns)).toBe("not applicable");
    expect(await judge({ ...SHOWN, prompt: "never typed" }, turns)).not.toBe("passed");
  });
});

describe("usage_reported", () => {
  const counted = (inputTokens: number, outputTokens: number, more = {}) => ({
    ...ANSWERED,
    usage: { inputTokens, outputTokens, cachedTokens: inputTokens / 2 },
    ...more,
  });
  const EARLIER = turnOf(0, [counted(1000, 10)], { reportedUsage: { total: 1010 } });
  const REQUESTS = [
    counted(2000, 20),
    counted(600, 6, { subagent: "call" }),
    counted(4000, 40),
    counted(100, 1, { side: true }),
  ];
  function after(of: string | undefined, reportedUsage?: object, requests = REQUESTS) {
    const turn = turnOf(1, requests, { reportedUsage });
    return judge({ type: "usage_reported", of }, [EARLIER, turn], [turn]);
  }

  test.each([
    ["passed", "the last request", 4040],
    ["passed", "the turn", 6060],
    ["passed", "the conversation", 7070],
    ["passed", "the turn with its sub-agent", 6666],
    ["passed", "the turn with its side request", 6161],
    ["passed", "every request", 7777],
    ["failed", "nothing", 0],
    ["failed", "the input alone", 4000],
    ["failed", "the first request alone", 2020],
    ["failed", "the side request alone", 101],
    ["failed", "the turn before", 1010],
    ["failed", "the cached tokens twice", 6040],
    ["failed", "the last request twice", 8080],
  ])("%s for a count of %s", async (verdict, _name, count) => {
    expect(await after(undefined, { total: count, parts: 1 })).toBe(verdict);
    expect(await after("parts", { total: 1, parts: count })).toBe(verdict);
  });

  test.each([
    ["passed", 4040],
    ["passed", 2100],
    ["passed", 7900],
    ["failed", 1900],
    ["failed", 8200],
    ["failed", 101],
    ["failed", 0],
  ])("%s for a fill of %i after a request of 4,040", async (verdict, context) => {
    expect(await after("context", { context })).toBe(verdict);
  });

  test("after a turn with no request, the window is not empty", async () => {
    for (const requests of [[], [counted(9000, 90, { side: true })]]) {
      expect(await after("context", { context: 12 }, requests)).toBe("passed");
      expect(await after("context", { context: 0 }, requests)).toBe("failed");
    }
  });

  test("it does not apply to a count that the turn did not give", async () => {
    expect(await after("total")).toBe("not applicable");
    expect(await after("parts", { total: 4040 })).toBe("not applicable");
    expect(await after("context", { total: 4040 })).toBe("not applicable");
  });
});
