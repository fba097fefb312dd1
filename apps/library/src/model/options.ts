import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { toolsField } from "@dhelix-e2e/agents";
import { InputError, isObject } from "@dhelix-e2e/base";
import { nonEmptyText, validateValue } from "@dhelix-e2e/base/input";
import { PROFILE_IDS } from "@dhelix-e2e/fixtures/rules";
import * as z from "zod";
import { settleMode, TEST_MODES, type TestMode } from "../test-mode.ts";
import type { ModelOptions } from "./types.ts";

/** The fields of any type are no plain data, and are checked where they are used. */
const schema = z.strictObject({
  steps: z.unknown().optional(),
  script: nonEmptyText.optional(),
  baseUrl: nonEmptyText.optional(),
  cassette: nonEmptyText.optional(),
  mode: z.enum(TEST_MODES).optional(),
  record: z.boolean().optional(),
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
    CodeOptions,
    TestMode {
  workspace: string;
  /** Present when requests are passed on. */
  baseUrl?: string;
  /** Present when it is recorded or replayed. */
  cassette?: string;
}

const asPath = (file: string | URL | undefined): string | undefined =>
  file instanceof URL ? fileURLToPath(file) : file;

/** Throws InputError. */
export function settleOptions(options: ModelOptions): ModelSettings {
  if (!isObject(options as unknown)) {
    throw new InputError("startModel takes an object.", "Write it like { steps: [...] }.");
  }
  const { steps, volatile, onDrift, script, cassette, ...data } = options;
  const files = { script: asPath(script), cassette: asPath(cassette) };
  const given = validateValue({ ...data, ...files }, "startModel", schema);
  const hasScript = steps !== undefined || script !== undefined;
  if (steps !== undefined && script !== undefined) {
    throw new InputError('startModel has both "steps" and "script".', "Keep one of them.");
  }
  const hasService = given.baseUrl !== undefined;
  if (hasScript && hasService && (given.mode ?? given.cassette) === undefined) {
    throw new InputError('startModel has both steps and "baseUrl".', 'Choose one with "mode".');
  }
  const path = given.cassette && resolve(given.cassette);
  const mode = settleMode(
    { ...given, cassette: path },
    {
      plain: hasService ? "live" : "scripted",
      recorded: hasService || !hasScript ? "live" : "scripted",
    },
  );
  const isLive = mode.replies === "live";
  const baseUrl = isLive ? (given.baseUrl ?? process.env.OPENAI_BASE_URL) : undefined;
  if (isLive && !baseUrl) {
    throw new InputError(
      `There is no service to ${mode.records ? "record" : "ask"}.`,
      "Give its base URL, such as https://api.openai.com/v1.",
    );
  }
  return {
    ...given,
    steps,
    volatile,
    onDrift,
    ...mode,
    baseUrl,
    cassette: mode.records || mode.replies === "replay" ? path : undefined,
    workspace: resolve(given.workspace ?? "."),
  };
}
