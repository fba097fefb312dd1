/** The provider and the rules by themselves: what `startModel` and `serve` both run. */

import { failedUncalibrated, KNOWN_FORMS } from "@dhelix-e2e/agents";
import { codeOf, InputError } from "@dhelix-e2e/base";
import { joinDialects, Redactor, SecretMasker } from "@dhelix-e2e/fixtures";
import {
  type Gateway,
  type GatewayOptions,
  type Generation,
  startGateway,
} from "@dhelix-e2e/fixtures/gateway";
import type { RuleFinding } from "@dhelix-e2e/fixtures/rules";
import { Switchboard, secretsOf } from "@dhelix-e2e/fixtures/standalone";
import { recording, replaying } from "./cassette.ts";
import { inFrontOf } from "./live.ts";
import type { ModelSettings } from "./options.ts";
import { scriptedSources } from "./scripted.ts";
import type { Supply } from "./supply.ts";

/** Too short to be taken for a secret, and cut out of a recording. */
const PLACEHOLDER_KEY = "dummy";
const KEY_VARIABLES = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"];

export interface ModelListener {
  onRequest(generation: Generation): void;
  onFinding(finding: RuleFinding): void;
  /** A request got no reply of the kind that was asked for, or a cassette could not be finished or saved. */
  onError(error: unknown): void;
}

export interface ModelServer {
  url: string;
  origin: string;
  env: Record<string, string>;
  /** Never rejects. After a failure, no recording is saved, and what is left of a cassette is no further error. */
  close(outcome: "passed" | "failed" | "unknown"): Promise<void>;
}

function supplyFor(settings: ModelSettings, masker: SecretMasker, keys: Set<string>): Supply {
  const { replies, records, baseUrl, cassette = "" } = settings;
  if (replies === "replay") return replaying(cassette, settings, masker);
  const supply =
    baseUrl === undefined
      ? { openSource: scriptedSources(settings) }
      : inFrontOf(baseUrl, settings.port);
  if (!records) return supply;
  return recording(cassette, settings, supply, keys);
}

function variablesFor(origin: string, passesKeysOn: boolean): Record<string, string> {
  const { env } = process;
  const keys = KEY_VARIABLES.map((name) => [name, (passesKeysOn && env[name]) || PLACEHOLDER_KEY]);
  const unproxied = [env.no_proxy || env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  return {
    OPENAI_BASE_URL: `${origin}/v1`,
    // LiteLLM and LangChain read this one.
    OPENAI_API_BASE: `${origin}/v1`,
    ANTHROPIC_BASE_URL: origin,
    GOOGLE_GEMINI_BASE_URL: origin,
    ...Object.fromEntries(keys),
    ...(unproxied.startsWith("*") ? {} : { no_proxy: unproxied, NO_PROXY: unproxied }),
  };
}

async function listen(options: GatewayOptions): Promise<Gateway> {
  try {
    return await startGateway(options);
  } catch (error) {
    if (codeOf(error) !== "EADDRINUSE" && codeOf(error) !== "EACCES") throw error;
    const problem = codeOf(error) === "EACCES" ? "is not yours to use" : "is in use";
    throw new InputError(
      `Port ${options.port} ${problem}.`,
      "Give another, or none for a free one.",
    );
  }
}

/** Throws InputError. */
export async function serveModel(
  settings: ModelSettings,
  listener: ModelListener,
): Promise<ModelServer> {
  const { baseUrl, provider, cassette, replies, port } = settings;
  const masker = new SecretMasker();
  const keys = new Set<string>();
  const supply = supplyFor(settings, masker, keys);
  let hasErred = false;
  const onStop = (error: unknown): void => {
    hasErred = true;
    listener.onError(error);
  };
  const isSimulated =
    (baseUrl === undefined && replies !== "replay") || provider?.profile !== undefined;
  const switchboard = new Switchboard({
    dialect: joinDialects(KNOWN_FORMS, supply.dialect),
    simulation: isSimulated ? { profile: provider?.profile } : undefined,
    // Only a cassette takes a conversation to disk, and compares the outcomes of tools.
    redactor: cassette === undefined ? new Redactor([]) : masker,
    quoteRedactor: masker,
    toolFailed: cassette === undefined ? undefined : failedUncalibrated,
    openSource: supply.openSource,
    onRequest(generation) {
      for (const key of secretsOf(generation)) keys.add(key);
      listener.onRequest(generation);
    },
    onExchange: (exchange) => supply.onExchange?.(exchange),
    onFinding(finding) {
      const { message, evidence } = new Redactor(keys).value(masker.value(finding));
      listener.onFinding({ ...finding, message, evidence });
    },
    onStop,
  });
  const gateway = await listen({
    exchanger: switchboard,
    port,
    relay: supply.relay,
    onAuxiliary: (request) => switchboard.noteAuxiliary(request),
  });
  return {
    url: `${gateway.url}/v1`,
    origin: gateway.url,
    env: variablesFor(gateway.url, baseUrl !== undefined),
    async close(outcome) {
      await gateway.close();
      try {
        if (outcome !== "failed" && !hasErred) supply.finish?.({ hasPassed: outcome === "passed" });
      } catch (error) {
        listener.onError(error);
      }
    },
  };
}
