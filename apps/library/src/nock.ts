/** What `dhelix-e2e/nock` exports. */

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { failedUncalibrated, KNOWN_FORMS } from "@dhelix-e2e/agents";
import { ConversationFold, SecretMasker } from "@dhelix-e2e/fixtures";
import { foldFor } from "@dhelix-e2e/fixtures/cassette";
import { installInterception, Tape } from "@dhelix-e2e/fixtures/nock";
import { Divergence } from "@dhelix-e2e/fixtures/replay";
import {
  markChildProcesses,
  prepareRecording,
  prepareReplay,
  type ReplayOptions,
} from "./test-cassette.ts";

export type { Drift } from "./test-cassette.ts";

export interface CassetteOptions extends ReplayOptions {
  /** The cassette's file. */
  path: string | URL;
  /** Default: `record` when `DHELIX_E2E_RECORD=1`, else `replay`. */
  mode?: "record" | "replay";
  /** Hosts that the test may still reach in replay. Model requests never do. */
  allowHosts?: string[];
}

const RECORD_AGAIN = "run this test with DHELIX_E2E_RECORD=1";

markChildProcesses();
installInterception();

async function record<T>(
  path: string,
  options: CassetteOptions,
  test: () => T | Promise<T>,
): Promise<T> {
  const save = prepareRecording(path, { replies: "live", agent: "in-process" }, options.workspace);
  const tape = new Tape(new ConversationFold(KNOWN_FORMS), failedUncalibrated);
  const result = await tape.run(test, () => true);
  const exchanges = tape.exchanges();
  if (exchanges.length === 0) {
    throw new Error(
      `No model request was seen, so ${path} was not written. Import "dhelix-e2e/nock" before the client is made.`,
    );
  }
  save(exchanges);
  return result;
}

async function replay<T>(
  path: string,
  options: CassetteOptions,
  test: () => T | Promise<T>,
): Promise<T> {
  const masker = new SecretMasker();
  const { cassette, player } = prepareReplay(path, options, masker, RECORD_AGAIN);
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
  const { mode = process.env.DHELIX_E2E_RECORD === "1" ? "record" : "replay" } = options;
  if (mode !== "record" && mode !== "replay") {
    throw new Error(`The mode must be "record" or "replay", not "${mode}".`);
  }
  return mode === "record" ? record(path, options, test) : replay(path, options, test);
}
