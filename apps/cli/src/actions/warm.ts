import { InputError, stateHome } from "@dhelix-e2e/base";
import { EXIT, type Suite } from "@dhelix-e2e/core";
import { selectSuites } from "@dhelix-e2e/core/run";
import { type CacheState, confine, withCaches } from "@dhelix-e2e/core/toolchains";
import { type SandboxMode, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { pluginsHere } from "../flags/project.ts";
import { say } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";

interface Options {
  stack?: string[];
  suite?: string[];
  sandbox?: SandboxMode;
  image?: string;
}

function describe({ cache, state }: CacheState): string {
  if (state === "skipped") {
    return `${cache.kind} is skipped, as ${cache.missing.join(", ")} is not on PATH`;
  }
  return state === "warm" ? `${cache.kind} is warm, in ${cache.folder}` : `${cache.kind} is cold`;
}

/** Fills the package caches that a suite uses. */
async function warmSuite(
  suite: Suite,
  { sandbox = "auto", image }: Options,
  signal: AbortSignal,
): Promise<CacheState[]> {
  const environment = toolchainEnvironment(process.env);
  // A suite that runs with no network still needs one for this.
  const network = suite.network === "none" ? "isolated" : undefined;
  const hidden = [stateHome()];
  const plain = await confine(suite, { sandbox, network, image, environment, hidden });
  const { caches } = await withCaches(plain, suite, {
    path: environment.PATH,
    preferOffline: false,
    signal,
    notify: (_level, message) => say(`${suite.id}: ${message}`),
  });
  const lines = caches.length > 0 ? caches.map(describe) : ["needs no cache"];
  for (const line of lines) process.stdout.write(`${suite.id}: ${line}\n`);
  return caches;
}

export async function warm({ stack, suite, ...place }: Options): Promise<void> {
  if (!stack && !suite) {
    throw new InputError("Nothing is selected.", "Pass --stack with an id or all, or --suite.");
  }
  const suites = selectSuites({ stacks: stack, suites: suite }, pluginsHere());
  const states = new Set<CacheState["state"]>();
  await interruptibly(async (signal) => {
    for (const one of suites) {
      for (const { state } of await warmSuite(one, place, signal)) states.add(state);
    }
    if (states.has("cold")) process.exitCode = EXIT.failed;
    else if (states.has("skipped") && !states.has("warm")) process.exitCode = EXIT.unusable;
  });
}
