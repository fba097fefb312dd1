/** What `mode`, `record` and `cassette` mean, for `openSession` and `startModel` alike. */

import { existsSync, statSync } from "node:fs";
import { InputError, messageOf } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import { type Cassette, MAX_CASSETTE_BYTES, parseCassette } from "@dhelix-e2e/fixtures/cassette";

export const TEST_MODES = ["scripted", "live", "record", "replay"] as const;

export const HOW_TO_RECORD = "run this again with DHELIX_E2E_RECORD=1, or in the mode `record`";

interface Asked {
  mode?: (typeof TEST_MODES)[number];
  record?: boolean;
  cassette?: string;
}

export interface TestMode {
  replies: "scripted" | "live" | "replay";
  records: boolean;
  /** The recording that would be replaced. */
  earlier?: Cassette;
}

function earlierAt(path: string): Cassette | undefined {
  if (!existsSync(path) || statSync(path).size === 0) return undefined;
  try {
    return parseCassette(readTextFile(path, MAX_CASSETTE_BYTES), path);
  } catch (error) {
    throw new InputError(
      `${path} is no cassette that can be read, and a recording would replace it: ${messageOf(error)}`,
      "Give another path, or delete the file.",
    );
  }
}

function defaultMode({ cassette, record }: Asked): Asked["mode"] {
  if (cassette === undefined) return undefined;
  return (record ?? process.env.DHELIX_E2E_RECORD === "1") ? "record" : "replay";
}

/**
 * `scripted` and `live` write a cassette that is missing. Only a request to record replaces one, and a script never
 * replaces live replies. `usual` holds the replies of a test that names no mode, and of one that records. Throws InputError.
 */
export function settleMode(
  asked: Asked,
  usual: Record<"plain" | "recorded", "scripted" | "live">,
): TestMode {
  const { mode = defaultMode(asked) ?? usual.plain, record, cassette } = asked;
  const replies = mode === "record" ? usual.recorded : mode;
  if (cassette === undefined) {
    if (mode === replies && mode !== "replay" && !record) return { replies, records: false };
    throw new InputError(
      "A test that replays or records needs a cassette.",
      'Name its file, as in cassette: "test/hello.cassette.json".',
    );
  }
  const isMissing = !existsSync(cassette);
  if (replies === "replay" && isMissing) {
    throw new InputError(`There is no cassette at ${cassette}.`, `To record it, ${HOW_TO_RECORD}.`);
  }
  const records = record ?? (mode === "record" || isMissing);
  const earlier = records ? earlierAt(cassette) : undefined;
  if (replies === "scripted" && earlier?.origin.replies === "live") {
    throw new InputError(
      `${cassette} holds the replies of a live model, and a script would replace them.`,
      "Name the model or its base URL to record them again, or delete the file.",
    );
  }
  return { replies, records, earlier };
}
