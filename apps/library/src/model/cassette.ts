import { messageOf } from "@dhelix-e2e/base";
import { Redactor, type SecretMasker } from "@dhelix-e2e/fixtures";
import {
  dialectOf,
  ExchangePacker,
  type StoredExchange,
  unpackExchanges,
} from "@dhelix-e2e/fixtures/cassette";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import { protocolById } from "@dhelix-e2e/fixtures/wire";
import { markChildProcesses, prepareRecording, prepareReplay } from "../test-cassette.ts";
import { HOW_TO_RECORD } from "../test-mode.ts";
import type { ModelSettings } from "./options.ts";
import type { Supply } from "./supply.ts";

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

/** A live model takes more or fewer steps each time, but gives each of a test's prompts one answer. */
const answersIn = (exchanges: readonly RecordedExchange[]): number =>
  exchanges.filter(
    ({ wire, response }) => protocolById(wire).decodeReply(response).finish === "stop",
  ).length;

/** `keys` fills with those that the clients present. */
export function recording(
  path: string,
  settings: ModelSettings,
  supply: Supply,
  keys: ReadonlySet<string>,
): Supply {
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
    finish({ hasPassed }) {
      if (!hasReply) throw new Error(`No request got a reply, so ${path} was not written.`);
      const exchanges = unpackExchanges(new Redactor(keys).value(stored));
      const [now, before] = [answersIn(exchanges), answersIn(settings.earlier?.exchanges ?? [])];
      if (hasPassed || now >= before) return save(exchanges);
      // To throw would hide the test's own error.
      console.warn(
        `dhelix-e2e: ${path} is unchanged, because the test ended after ${now} of its ${before} answers. If the test is meant to be shorter, delete the file and record again.`,
      );
    },
  };
}
