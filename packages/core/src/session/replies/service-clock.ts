import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Answer, Generation, ReplySource } from "@dhelix-e2e/fixtures/gateway";
import { isTransient, type StreamEvent } from "@dhelix-e2e/fixtures/wire";
import type { StopSwitch } from "../../domain/stop.ts";
import type { Replies } from "./replies.ts";

/** A request that hears nothing for a whole turn's limit has met silence, but no wait need be longer than this. */
const MAX_SILENCE_MS = 180_000;
const POLL_MS = 50;

/** Tells the time that a live service wastes from the time that the agent uses. */
export class ServiceClock {
  /** For each request under way, when the service was last heard from. */
  private readonly heardAt = new Map<number, number>();
  /** When each request last got a sound answer, or a part of one. */
  private readonly answeredAt = new Map<number, number>();
  private failingSince: number | undefined;

  constructor(private readonly stopSwitch: StopSwitch) {}

  /**
   * For a limit that has just struck. A slow reply and a silent service look alike at that moment, so this waits to see
   * which it is. Resolves to how long the service kept a request waiting in vain, or to undefined if it answered.
   */
  async silence(turnTimeoutMs: number, signal: AbortSignal): Promise<number | undefined> {
    const [oldest] = [...this.heardAt].sort(([, a], [, b]) => a - b);
    if (!oldest) return undefined;
    const [index, since] = oldest;
    const deadline = since + Math.min(turnTimeoutMs, MAX_SILENCE_MS);
    while (this.heardAt.get(index) === since && performance.now() < deadline && !signal.aborted) {
      await delay(POLL_MS);
    }
    const wasAnswered = (this.answeredAt.get(index) ?? since) > since;
    return wasAnswered ? undefined : performance.now() - since;
  }

  watching(live: ReplySource): Replies {
    return {
      beginTurn: () => {
        this.failingSince = undefined;
        this.answeredAt.clear();
      },
      answer: (generation) => this.answer(live, generation),
      afterExchange: ({ origin, side, failure, index, durationMs }) => {
        this.heardAt.delete(index);
        if (origin === "live" && !side && isTransient(failure)) {
          this.failingSince ??= performance.now() - durationMs;
        }
      },
    };
  }

  private async answer(live: ReplySource, generation: Generation): Promise<Answer> {
    const { index, side } = generation;
    const askedAt = performance.now();
    this.heardAt.set(index, askedAt);
    const answer = await live.answer(generation);
    const { status } = answer.response;
    if (status === 0 || status >= 400) return answer;
    this.hear(index);
    if (this.stopSwitch.reason?.details.timeLimit) {
      // It comes too late for the agent to act on.
      if (!generation.signal.aborted) await once(generation.signal, "abort");
      return { origin: "live", response: { status: 0, ending: "stall" } };
    }
    // Only a service that is back gives time back. One that stays down runs into the limit.
    if (!side && this.failingSince !== undefined) {
      this.stopSwitch.postpone(Math.max(0, askedAt - this.failingSince));
      this.failingSince = undefined;
    }
    return answer.stream ? { ...answer, stream: this.listen(index, answer.stream) } : answer;
  }

  private async *listen(
    index: number,
    stream: AsyncIterable<StreamEvent>,
  ): AsyncGenerator<StreamEvent> {
    for await (const event of stream) {
      this.hear(index);
      yield event;
    }
  }

  private hear(index: number): void {
    const now = performance.now();
    this.answeredAt.set(index, now);
    this.heardAt.set(index, now);
  }
}
