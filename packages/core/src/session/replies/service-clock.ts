import type { Answer, Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { failureKindOf, isPassing } from "@dhelix-e2e/fixtures/wire/failure-kind";
import type { StreamEvent } from "@dhelix-e2e/fixtures/wire/protocol";
import type { StopSwitch } from "../../domain/stop.ts";
import { type Replies, wrap } from "./replies.ts";

/** A wait is silence once it is this many times the longest that the service has yet ended with an answer. */
const SILENCE_FACTOR = 3;
const MIN_SILENCE_MS = 500;

/** Tells the time that a live service wastes from the time that the agent uses. */
export class ServiceClock {
  /** For each request under way, when the service was last heard from. */
  private readonly heardAt = new Map<number, number>();
  private longestWaitMs = 0;
  private failingSince: number | undefined;

  constructor(private readonly stopSwitch: StopSwitch) {}

  /** How long a request has now been waiting, if that is far longer than usual. */
  silentMs(): number | undefined {
    const waitedMs = performance.now() - Math.min(...this.heardAt.values());
    const isSilent = waitedMs > Math.max(MIN_SILENCE_MS, this.longestWaitMs * SILENCE_FACTOR);
    return isSilent ? waitedMs : undefined;
  }

  watching(live: Replies): Replies {
    return wrap(live, {
      beginTurn: (turn, prompt) => {
        this.failingSince = undefined;
        live.beginTurn?.(turn, prompt);
      },
      answer: (generation) => this.answer(live, generation),
      afterExchange: (exchange) => {
        const { origin, side, response, reply, index, durationMs } = exchange;
        this.heardAt.delete(index);
        if (origin === "live" && !side && isPassing(failureKindOf(response, reply))) {
          this.failingSince ??= performance.now() - durationMs;
        }
        return live.afterExchange?.(exchange);
      },
    });
  }

  private async answer(live: Replies, generation: Generation): Promise<Answer> {
    const { index, side } = generation;
    const askedAt = performance.now();
    this.heardAt.set(index, askedAt);
    const answer = await live.answer(generation);
    const { status } = answer.response;
    if (status === 0 || status >= 400) return answer;
    this.hear(index);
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
    this.longestWaitMs = Math.max(this.longestWaitMs, now - (this.heardAt.get(index) ?? now));
    this.heardAt.set(index, now);
  }
}
