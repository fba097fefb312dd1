import { existsSync, readFileSync } from "node:fs";
import { InputError, messageOf, orNothing } from "@dhelix-e2e/base";
import { Redactor, type SecretMasker } from "@dhelix-e2e/fixtures";
import {
  dialectOf,
  ExchangePacker,
  type StoredExchange,
  unpackExchanges,
} from "@dhelix-e2e/fixtures/cassette";
import { markChildProcesses, prepareRecording, prepareReplay } from "../test-cassette.ts";
import type { ModelSettings } from "./options.ts";
import type { Supply } from "./supply.ts";

const HOW_TO_RECORD = "run this again with DHELIX_E2E_RECORD=1";

export function replaying(path: string, settings: ModelSettings, masker: SecretMasker): Supply {
  markChildProcesses();
  const { cassette, player } = prepareReplay(path, settings, masker, HOW_TO_RECORD);
  function explained<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      throw new Error(`${path}: ${messageOf(error)}\nIf the change is intended, ${HOW_TO_RECORD}.`);
    }
  }
  return {
    dialect: dialectOf(cassette.origin),
    openSource: () => ({ answer: (generation) => explained(() => player.answer(generation)) }),
    finish: () => explained(() => player.endSession()),
  };
}

function refuseOtherFile(path: string): void {
  if (!existsSync(path)) return;
  const text = orNothing(() => readFileSync(path, "utf8"));
  if (text === "" || text?.includes('"dhelix-e2e cassette"')) return;
  throw new InputError(
    `${path} is no cassette, and a recording would replace it.`,
    "Give another path.",
  );
}

/** `keys` fills with those that the clients present. */
export function recording(
  path: string,
  settings: ModelSettings,
  supply: Supply,
  keys: ReadonlySet<string>,
): Supply {
  refuseOtherFile(path);
  const replies = settings.baseUrl === undefined ? "script" : "live";
  const save = prepareRecording(path, { replies, agent: "standalone" }, settings.workspace);
  const packer = new ExchangePacker();
  const stored: StoredExchange[] = [];
  let hasReply = false;
  return {
    ...supply,
    onExchange(exchange) {
      hasReply ||= exchange.reply.error === undefined;
      stored.push(packer.pack(exchange));
    },
    finish() {
      if (!hasReply) throw new Error(`No request got a reply, so ${path} was not written.`);
      save(unpackExchanges(new Redactor(keys).value(stored)));
    },
  };
}
