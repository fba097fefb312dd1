import { stateHome } from "@dhelix-e2e/base";
import type { Suite } from "@dhelix-e2e/core";
import { type CacheState, confine, withCaches } from "@dhelix-e2e/core/toolchains";
import { type SandboxMode, toolchainEnvironment } from "@dhelix-e2e/sandbox";

export interface WarmOptions {
  sandbox: SandboxMode;
  image?: string;
  signal: AbortSignal;
  notify(level: "info" | "warning", message: string): void;
}

/** Fills the package caches that a suite uses. */
export async function warmCaches(
  suite: Suite,
  { sandbox, image, signal, notify }: WarmOptions,
): Promise<CacheState[]> {
  const environment = toolchainEnvironment(process.env);
  // A suite that runs with no network still needs one for this.
  const network = suite.network === "none" ? "isolated" : undefined;
  const plain = await confine(suite, {
    sandbox,
    network,
    image,
    environment,
    hidden: [stateHome()],
  });
  const { caches } = await withCaches(plain, suite, {
    path: environment.PATH,
    preferOffline: false,
    signal,
    notify,
  });
  return caches;
}
