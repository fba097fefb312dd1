import { stateHome } from "@dhelix-e2e/base/locations";
import type { Suite } from "@dhelix-e2e/core/domain/suite";
import { confine } from "@dhelix-e2e/core/toolchains/confinement";
import { type CacheState, withCaches } from "@dhelix-e2e/core/toolchains/with-caches";
import { toolchainEnvironment } from "@dhelix-e2e/sandbox/confinement/environment";
import type { SandboxMode } from "@dhelix-e2e/sandbox/confinement/sandbox";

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
