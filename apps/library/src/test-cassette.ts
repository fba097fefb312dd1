/** A cassette that a user's own test records or replays. It announces no turns, and has no sandbox. */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { KNOWN_FORMS } from "@dhelix-e2e/agents";
import { InputError, writeAtomically } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import type { SecretMasker } from "@dhelix-e2e/fixtures";
import {
  type Cassette,
  type CassetteExchange,
  type CassetteOrigin,
  MAX_CASSETTE_BYTES,
  type Places,
  parseCassette,
  serializeCassette,
} from "@dhelix-e2e/fixtures/cassette";
import { CassettePlayer, carriesVariable } from "@dhelix-e2e/fixtures/replay";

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

export interface ReplayOptions {
  /** The folder that the agent works in. Recorded paths are moved into it. Default: the current folder. */
  workspace?: string;
  /** Makes drift fail the replay. */
  strict?: boolean;
  /** Text that may change from run to run. */
  volatile?: RegExp[];
  /** Tools whose outcome may flip: a name, or a name, a colon and text from the call's arguments. */
  flakyTools?: string[];
  /** Replays commands such as `pkill`, which may hit any of your processes. */
  allowKillByName?: boolean;
  /** Hears each drift once. Default: a warning on the console. */
  onDrift?(drift: Drift): void;
}

/** The test's own child processes inherit this mark, and only they may be hit by a replayed kill. */
const MARK = randomUUID();

export function markChildProcesses(): void {
  process.env.DHELIX_E2E_TEST_PROCESS = MARK;
}

function placesAround(workspace = "."): Places {
  // Where two roles share a folder, the later one names it.
  const folders = {
    home: homedir(),
    tmp: tmpdir(),
    agent: process.cwd(),
    workspace: resolve(workspace),
  };
  return Object.fromEntries(Object.entries(folders).filter(([, folder]) => folder.length > 1));
}

/** Returns the way to save a recording. It notes the folders now, since the test may leave them. */
export function prepareRecording(
  path: string,
  { replies, agent }: Pick<CassetteOrigin, "replies" | "agent">,
  workspace: string | undefined,
): (exchanges: CassetteExchange[]) => void {
  const places = placesAround(workspace);
  return (exchanges) => {
    const model = exchanges[0]?.request.model ?? "";
    const origin = {
      replies,
      model,
      agent,
      agentVersion: "",
      recordedAt: new Date().toISOString(),
    };
    const suite = { id: "", prompts: [] };
    writeAtomically(path, serializeCassette({ origin, suite, places, exchanges }));
  };
}

/** `howToRecord` completes the advice for a missing cassette. Throws InputError. */
export function prepareReplay(
  path: string,
  options: ReplayOptions,
  masker: SecretMasker,
  howToRecord: string,
): { cassette: Cassette; player: CassettePlayer } {
  if (!existsSync(path)) {
    throw new InputError(`There is no cassette at ${path}. To record it, ${howToRecord}.`);
  }
  const cassette = parseCassette(masker.mask(readTextFile(path, MAX_CASSETTE_BYTES)), path);
  // A cassette from the command line is played as one turn.
  const exchanges = cassette.exchanges.map((exchange, index) => ({ ...exchange, turn: 0, index }));
  const warn = ({ field, diff }: Drift): void =>
    console.warn(`${path}: drift in ${field}\n${diff}`);
  const player = new CassettePlayer(
    { ...cassette, exchanges },
    {
      ...options,
      places: placesAround(options.workspace),
      dialect: KNOWN_FORMS,
      strict: options.strict ?? false,
      onDrift: ({ turn: _turn, ...drift }) => (options.onDrift ?? warn)(drift),
      ownsProcess: (pid) => carriesVariable(pid, `DHELIX_E2E_TEST_PROCESS=${MARK}`),
    },
  );
  return { cassette, player };
}
