import type { Traffic } from "@dhelix-e2e/core";

/** How long the agent must look ready, with the gateway quiet, by how sure it is that the turn is over. */
const CALM_MS = {
  /** The model has given its final answer, and the screen was drawn since. */
  answered: 100,
  /** The turn needs no model. */
  local: 1000,
  /** The last reply asks for more, as a call or an error does, or the screen is older than that reply. */
  mayGoOn: 3000,
  /** The model was never asked. */
  unasked: 20_000,
};
const STILL_MS = 100;
/** A screen with a clock or an animation on it is never still. */
const STILL_LIMIT_MS = 2000;

/** One look at the screen and the gateway. */
export interface Sight extends Traffic {
  isReady: boolean;
  text: string;
  drawnAt: number;
}

/** Decides when a turn in a terminal is over: the gateway is quiet, and the screen has been showing "ready". */
export class TurnEnd {
  private calmMs = 0;
  private stillMs = 0;
  private last: Sight | undefined;

  constructor(private readonly isLocal: boolean) {}

  /** Takes a look that came `afterMs` after the one before. */
  isReached(sight: Sight, afterMs: number): boolean {
    const isCalm = sight.isReady && !sight.isBusy;
    const isSameReply = sight.lastReply?.at === this.last?.lastReply?.at;
    this.calmMs = isCalm && isSameReply ? this.calmMs + afterMs : 0;
    this.stillMs = sight.text === this.last?.text ? this.stillMs + afterMs : 0;
    this.last = sight;
    const spare = this.calmMs - this.calmNeeded(sight);
    return spare >= (this.stillMs >= STILL_MS ? 0 : STILL_LIMIT_MS);
  }

  private calmNeeded({ lastReply, drawnAt }: Sight): number {
    if (!lastReply) return this.isLocal ? CALM_MS.local : CALM_MS.unasked;
    return lastReply.isFinal && drawnAt >= lastReply.at ? CALM_MS.answered : CALM_MS.mayGoOn;
  }
}

/** Tells the errors that a turn has put on the screen from those of earlier turns, which may stay, be wiped or scroll away. */
export class NewErrors {
  /** `earlier` are those on the screen as the turn begins. */
  constructor(private earlier: readonly string[]) {}

  /** Gives the new ones among `shown`. An error that has once left the screen is new when it comes back. */
  among(shown: readonly string[]): string[] {
    const fresh = [...shown];
    const stayed: string[] = [];
    for (const error of this.earlier) {
      const at = fresh.indexOf(error);
      if (at >= 0) stayed.push(...fresh.splice(at, 1));
    }
    this.earlier = stayed;
    return fresh;
  }
}
