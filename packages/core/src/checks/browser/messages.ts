/** What the harness and its script in the page say to each other. */

export interface Click {
  /** Patterns for the control's name, the most wanted first. */
  like: string[];
  unlike?: string;
  /** Text that stands beside it. */
  near?: string;
}

export interface PageState {
  /** As it is shown. */
  text: string;
  hasControls: boolean;
  /** The markup around an element that hostile text has become. */
  planted?: string;
  /** What the page has posted to the injected bridge. */
  posted: unknown[];
}
