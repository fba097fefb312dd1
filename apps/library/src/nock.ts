/** What `dhelix-e2e/nock` exports. api.d.ts is its contract. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import { readTextFile } from "@dhelix-e2e/base/input/text-file";
import type { Places } from "@dhelix-e2e/fixtures/cassette/cassette";
import { MAX_CASSETTE_BYTES } from "@dhelix-e2e/fixtures/cassette/cassette";
import { parseCassette, serializeCassette } from "@dhelix-e2e/fixtures/cassette/codec";
import { installInterception } from "@dhelix-e2e/fixtures/nock/intercept";
import { Tape } from "@dhelix-e2e/fixtures/nock/tape";
import { Divergence } from "@dhelix-e2e/fixtures/replay/findings";
import { carriesVariable } from "@dhelix-e2e/fixtures/replay/kill-guard";
import { CassettePlayer } from "@dhelix-e2e/fixtures/replay/player";
import type * as api from "./nock-api.d.ts";

const RECORD_AGAIN = "run this test with DHELIX_E2E_RECORD=1";

// The test's own child processes inherit this mark, and only they may be hit by a replayed kill.
process.env.DHELIX_E2E_TEST_PROCESS = randomUUID();
const MARK = `DHELIX_E2E_TEST_PROCESS=${process.env.DHELIX_E2E_TEST_PROCESS}`;

installInterception();

async function record<T>(path: string, places: Places, test: () => T | Promise<T>): Promise<T> {
  const tape = new Tape();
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
  writeAtomically(path, serializeCassette({ origin, suite: { id: "", prompts: [] }, places, exchanges }));
  return result;
}

async function replay<T>(
  path: string,
  places: Places,
  options: api.CassetteOptions,
  test: () => T | Promise<T>,
): Promise<T> {
  if (!existsSync(path)) throw new Error(`There is no cassette at ${path}. To record it, ${RECORD_AGAIN}.`);
  const cassette = parseCassette(readTextFile(path, MAX_CASSETTE_BYTES), path);
  // A test announces no turns, so a cassette from the command line is played as one.
  const exchanges = cassette.exchanges.map((exchange, index) => ({ ...exchange, turn: 0, index }));
  const warn = ({ field, diff }: api.Drift): void => console.warn(`${path}: drift in ${field}\n${diff}`);
  const player = new CassettePlayer(
    { ...cassette, exchanges },
    {
      ...options,
      places,
      strict: options.strict ?? false,
      onDrift: ({ turn: _turn, ...drift }) => (options.onDrift ?? warn)(drift),
      ownsProcess: (pid) => carriesVariable(pid, MARK),
    },
  );
  try {
    const result = await new Tape(player).run(test, (host) => options.allowHosts?.includes(host) ?? false);
    player.endSession();
    return result;
  } catch (error) {
    if (!(error instanceof Divergence)) throw error;
    throw new Error(`${path}: ${error.message}\nIf the change is intended, ${RECORD_AGAIN}.`);
  }
}

export const withCassette: typeof api.withCassette = async (cassette, test) => {
  const options = typeof cassette === "string" || cassette instanceof URL ? { path: cassette } : cassette;
  const path = options.path instanceof URL ? fileURLToPath(options.path) : resolve(options.path);
  const { mode = process.env.DHELIX_E2E_RECORD === "1" ? "record" : "replay", workspace = "." } = options;
  if (mode !== "record" && mode !== "replay") throw new Error(`The mode must be "record" or "replay", not "${mode}".`);
  // Where two roles share a folder, the later one names it.
  const folders = { home: homedir(), tmp: tmpdir(), agent: process.cwd(), workspace: resolve(workspace) };
  const places = Object.fromEntries(Object.entries(folders).filter(([, folder]) => folder.length > 1));
  return mode === "record" ? record(path, places, test) : replay(path, places, options, test);
};
