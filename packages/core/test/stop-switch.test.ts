import { afterEach, expect, test, vi } from "vitest";
import { StopSwitch, timeLimitStop } from "../src/domain/stop.ts";

afterEach(() => void vi.useRealTimers());

test("a limit stands still while the user takes their time, and runs on afterwards", async () => {
  vi.useFakeTimers();
  const stopSwitch = new StopSwitch();
  stopSwitch.stopAfter(1000, timeLimitStop("Too slow."));
  const answer = stopSwitch.awaitUser(new Promise((resolve) => setTimeout(resolve, 60_000, "yes")));
  await vi.advanceTimersByTimeAsync(60_000);
  expect([await answer, stopSwitch.reason]).toEqual(["yes", undefined]);
  await vi.advanceTimersByTimeAsync(1250);
  expect(stopSwitch.reason?.message).toBe("Too slow.");
  expect(await stopSwitch.awaitUser(new Promise(() => undefined))).toBeUndefined();
});
