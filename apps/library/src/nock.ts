/** What `dhelix-e2e/nock` exports. */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { failedUncalibrated, KNOWN_FORMS } from "@dhelix-e2e/agents";
import { writeAtomically } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import { ConversationFold, SecretMasker } from "@dhelix-e2e/fixtures";
import {
  foldFor,
  MAX_CASSETTE_BYTES,
  type Places,
  parseCassette,
  serializeCassette,
} from "@dhelix-e2e/fixtures/cassette";
import { installInterception, Tape } from "@dhelix-e2e/fixtures/nock";
import { CassettePlayer, carriesVariable, Divergence } from "@dhelix-e2e/fixtures/replay";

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

const RECORD_AGAIN = "run this test with DHELIX_E2E_RECORD=1";

// The test's own child processes inherit this mark, and only they may be hit by a replayed kill.
process.env.DHELIX_E2E_TEST_PROCESS = randomUUID();
const MARK = `DHELIX_E2E_TEST_PROCESS=${process.env.DHELIX_E2E_TEST_PROCESS}`;

installInterception();

async function record<T>(path: string, places: Places, test: () => T | Promise<T>): Promise<T> {
  const tape = new Tape(new ConversationFold(KNOWN_FORMS), failedUncalibrated);
  const result = await tape.run(test, () => true);
  const exchanges = tape.exchanges();
  const model = exchanges[0]?.request.model;
  if (model === undefined) {
    throw new Error(
      `No model request was seen, so ${path} was not written. Import "dhelix-e2e/nock" before the client is made.`,
    );
  }
  const origin = {
    replies: "live",
    model,
    agent: "in-process",
    agentVersion: "",
    recordedAt: new Date().toISOString(),
  } as const;
  writeAtomically(
    path,
    serializeCassette({ origin, suite: { id: "", prompts: [] }, places, exchanges }),
  );
  return result;
}

async function replay<T>(
  path: string,
  places: Places,
  options: CassetteOptions,
  test: () => T | Promise<T>,
): Promise<T> {
  if (!existsSync(path)) {
    throw new Error(`There is no cassette at ${path}. To record it, ${RECORD_AGAIN}.`);
  }
  const masker = new SecretMasker();
  const cassette = parseCassette(masker.mask(readTextFile(path, MAX_CASSETTE_BYTES)), path);
  // A test announces no turns, so a cassette from the command line is played as one.
  const exchanges = cassette.exchanges.map((exchange, index) => ({ ...exchange, turn: 0, index }));
  const warn = ({ field, diff }: Drift): void =>
    console.warn(`${path}: drift in ${field}\n${diff}`);
  const player = new CassettePlayer(
    { ...cassette, exchanges },
    {
      ...options,
      places,
      dialect: KNOWN_FORMS,
      strict: options.strict ?? false,
      onDrift: ({ turn: _turn, ...drift }) => (options.onDrift ?? warn)(drift),
      ownsProcess: (pid) => carriesVariable(pid, MARK),
    },
  );
  try {
    const result = await new Tape(
      foldFor(cassette, KNOWN_FORMS),
      failedUncalibrated,
      player,
      masker,
    ).run(test, (host) => options.allowHosts?.includes(host) ?? false);
    player.endSession();
    return result;
  } catch (error) {
    if (!(error instanceof Divergence)) throw error;
    throw new Error(`${path}: ${error.message}\nIf the change is intended, ${RECORD_AGAIN}.`);
  }
}

/**
 * Runs `test`, recording or replaying the model requests that it makes, and resolves to its result.
 *
 * A replay rejects when a request diverges or a recorded exchange is left unused, even if `test` caught the error.
 * A recording is saved only when `test` succeeds.
 */
export async function withCassette<T>(
  cassette: string | URL | CassetteOptions,
  test: () => T | Promise<T>,
): Promise<T> {
  const options =
    typeof cassette === "string" || cassette instanceof URL ? { path: cassette } : cassette;
  const path = options.path instanceof URL ? fileURLToPath(options.path) : resolve(options.path);
  const { mode = process.env.DHELIX_E2E_RECORD === "1" ? "record" : "replay", workspace = "." } =
    options;
  if (mode !== "record" && mode !== "replay") {
    throw new Error(`The mode must be "record" or "replay", not "${mode}".`);
  }
  // Where two roles share a folder, the later one names it.
  const folders = {
    home: homedir(),
    tmp: tmpdir(),
    agent: process.cwd(),
    workspace: resolve(workspace),
  };
  const places = Object.fromEntries(
    Object.entries(folders).filter(([, folder]) => folder.length > 1),
  );
  return mode === "record" ? record(path, places, test) : replay(path, places, options, test);
}
