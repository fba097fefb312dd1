import { canonicalJson, remembered, sha256 } from "@dhelix-e2e/base";
import type { Suite } from "./suite.ts";

/** Equal for two suites that ask the same of an agent and grade it alike, wherever their files lie. */
export const suiteDigest = remembered((suite: Suite): string => {
  const { turns, checks, limits, startingFiles, home, env, solution, inputs } = suite;
  const asked = { turns, checks, limits, startingFiles, home, env, solution, inputs };
  return sha256(canonicalJson(asked)).slice(0, 16);
});
