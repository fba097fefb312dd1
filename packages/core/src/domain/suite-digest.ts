import { sha256 } from "@dhelix-e2e/base/hash";
import { canonicalJson } from "@dhelix-e2e/base/json";
import type { Suite } from "./suite.ts";

const digests = new WeakMap<Suite, string>();

/** Equal for two suites that ask the same of an agent and grade it alike, wherever their files lie. */
export function suiteDigest(suite: Suite): string {
  const { turns, checks, limits, startingFiles, home, env, solution, inputs } = suite;
  const digest =
    digests.get(suite) ??
    sha256(
      canonicalJson({ turns, checks, limits, startingFiles, home, env, solution, inputs }),
    ).slice(0, 16);
  digests.set(suite, digest);
  return digest;
}
