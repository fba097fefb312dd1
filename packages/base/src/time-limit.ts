/** How often a time limit looks at the clock. */
const TICK_MS = 250;
/** A tick that comes this late shows that the process stood still: it was paused, or the machine was. */
const PAUSE_MS = 2000;

/** A timer that does not count the time in which this process stood still. */
export class TimeLimit {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    public leftMs: number,
    private readonly onReached: () => void,
    /** While this holds, time is not counted either. */
    private readonly isHeld: () => boolean = () => false,
  ) {
    this.wait();
  }

  cancel(): void {
    clearTimeout(this.timer);
  }

  private wait(): void {
    const since = performance.now();
    const tick = (): void => {
      const passed = performance.now() - since;
      if (passed < PAUSE_MS && !this.isHeld()) this.leftMs -= passed;
      if (this.leftMs > 0) this.wait();
      else this.onReached();
    };
    this.timer = setTimeout(tick, Math.min(TICK_MS, this.leftMs));
  }
}
