/** A difference between a request and its recording that does not stop the replay. */
export interface Drift {
  /** The position of the request, from 0. */
  exchange: number;
  /** What differs, such as `system prompt`. */
  field: string;
  summary: string;
  /** Lines marked `-` were recorded; lines marked `+` came today. */
  diff: string;
}

export interface CassetteOptions {
  /** The cassette's file. */
  path: string | URL;
  /** Default: `record` when `DHELIX_E2E_RECORD=1`, else `replay`. */
  mode?: "record" | "replay";
  /** The folder that the agent works in. Recorded paths are moved into it. Default: the current folder. */
  workspace?: string;
  /** Makes drift fail the replay. */
  strict?: boolean;
  /** Text that may change from run to run. */
  volatile?: RegExp[];
  /** Tools whose outcome may flip: a name, or a name, a colon and text from the call's arguments. */
  flakyTools?: string[];
  /** Hosts that the test may still reach in replay. Model requests never do. */
  allowHosts?: string[];
  /** Replays commands such as `pkill`, which may hit any of your processes. */
  allowKillByName?: boolean;
  /** Hears each drift once. Default: a warning on the console. */
  onDrift?(drift: Drift): void;
}

/**
 * Runs `test`, recording or replaying the model requests that it makes, and resolves to its result.
 *
 * A replay rejects when a request diverges or a recorded exchange is left unused, even if `test` caught the error.
 * A recording is saved only when `test` succeeds.
 */
export function withCassette<T>(cassette: string | URL | CassetteOptions, test: () => T | Promise<T>): Promise<T>;
