import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { toolsField } from "@dhelix-e2e/agents";
import { InputError, isObject } from "@dhelix-e2e/base";
import { nonEmptyText, validateValue } from "@dhelix-e2e/base/input";
import { PROFILE_IDS } from "@dhelix-e2e/fixtures/rules";
import * as z from "zod";
import type { ModelOptions } from "./types.ts";

const MODES = ["scripted", "live", "record", "replay"] as const;

/** The fields of any type are no plain data, and are checked where they are used. */
const schema = z.strictObject({
  steps: z.unknown().optional(),
  script: nonEmptyText.optional(),
  baseUrl: nonEmptyText.optional(),
  cassette: nonEmptyText.optional(),
  mode: z.enum(MODES).optional(),
  provider: z
    .strictObject({
      profile: z.enum(PROFILE_IDS).optional(),
      contextWindow: z.int().positive().optional(),
    })
    .optional(),
  tools: toolsField,
  port: z.int().min(0).max(65_535).optional(),
  workspace: nonEmptyText.optional(),
  strict: z.boolean().optional(),
  volatile: z.unknown().optional(),
  flakyTools: z.array(nonEmptyText).optional(),
  allowKillByName: z.boolean().optional(),
  onDrift: z.unknown().optional(),
});

type CodeOptions = Pick<ModelOptions, "steps" | "volatile" | "onDrift">;

export interface ModelSettings
  extends Omit<z.infer<typeof schema>, keyof CodeOptions>,
    CodeOptions {
  mode: (typeof MODES)[number];
  workspace: string;
  /** Present when requests are passed on. */
  baseUrl?: string;
  /** Present when it is recorded or replayed. */
  cassette?: string;
}

const asPath = (file: string | URL | undefined): string | undefined =>
  file instanceof URL ? fileURLToPath(file) : file;

function defaultMode({ cassette, baseUrl }: ModelOptions): ModelSettings["mode"] {
  if (cassette !== undefined) return process.env.DHELIX_E2E_RECORD === "1" ? "record" : "replay";
  return baseUrl === undefined ? "scripted" : "live";
}

/** Throws InputError. */
export function settleOptions(options: ModelOptions): ModelSettings {
  if (!isObject(options as unknown)) {
    throw new InputError("startModel takes an object.", "Write it like { steps: [...] }.");
  }
  const { steps, volatile, onDrift, script, cassette, ...data } = options;
  const files = { script: asPath(script), cassette: asPath(cassette) };
  const given = validateValue({ ...data, ...files }, "startModel", schema);
  const { mode = defaultMode(options) } = given;
  const hasScript = steps !== undefined || script !== undefined;
  if (steps !== undefined && script !== undefined) {
    throw new InputError('startModel has both "steps" and "script".', "Keep one of them.");
  }
  if (hasScript && mode === "live" && given.mode === undefined) {
    throw new InputError('startModel has both steps and "baseUrl".', 'Choose one with "mode".');
  }
  const usesCassette = mode === "record" || mode === "replay";
  if (usesCassette && given.cassette === undefined) {
    throw new InputError(`The mode "${mode}" needs a cassette.`, 'Give its path as "cassette".');
  }
  const isLive = mode === "live" || (mode === "record" && (!hasScript || !!given.baseUrl));
  const baseUrl = isLive ? (given.baseUrl ?? process.env.OPENAI_BASE_URL) : undefined;
  if (isLive && !baseUrl) {
    throw new InputError(
      `There is no service to ${mode === "live" ? "ask" : "record"}.`,
      "Give its base URL, such as https://api.openai.com/v1.",
    );
  }
  return {
    ...given,
    steps,
    volatile,
    onDrift,
    mode,
    baseUrl,
    cassette: usesCassette ? given.cassette && resolve(given.cassette) : undefined,
    workspace: resolve(given.workspace ?? "."),
  };
}
