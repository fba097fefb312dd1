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
