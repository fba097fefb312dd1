/** What a machine must have before anything is spent on a run. */

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import { lastLines, type PinnedImage, type SandboxKind } from "@dhelix-e2e/sandbox";
import { isWithin, realPathOf, repositoryAround } from "@dhelix-e2e/sandbox/workspace";
import type { AgentInstall } from "../../domain/agent.ts";
import type { RunInputs, RunSettings, SessionPlan } from "../../domain/manifest.ts";
import { imageFor } from "../../domain/manifest.ts";
import type { Suite } from "../../domain/suite.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { requireBrowser } from "../../toolchains/browser.ts";
import { type Confinement, confine, requireSandbox } from "../../toolchains/confinement.ts";
import { describeLacks, type Lack, lacksOf } from "../../toolchains/needs.ts";
import { neverBegan, tryInside } from "../../toolchains/trial.ts";

const START_TIMEOUT_MS = 20_000;

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path));

/** Refuses, without making it, a folder that could not take the results once they have been paid for. */
export function requireOutputFolder(flag: string, folder: string): void {
  const path = nearestExisting(folder);
  const refusal = (obstacle: string): InputError =>
    new InputError(
      `Nothing can be saved in ${folder}: ${obstacle}.`,
      `Give ${flag} another folder.`,
    );
  if (!statSync(path).isDirectory()) throw refusal(`${path} is a file`);
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
  } catch {
    throw refusal(`${path} is not writable`);
  }
}

function dangerOf(folder: string, sandbox: SandboxKind): string | undefined {
  if (dirname(folder) === folder) return "it is the root of the file system";
  if (isWithin(folder, realPathOf(homedir()))) return "it is, or contains, your home folder";
  const repository = repositoryAround(folder);
  if (repository === folder) return "it is a git repository";
  if (repository !== undefined && sandbox !== "bubblewrap") {
    return `it lies inside the repository ${repository}, whose files an agent would see without bubblewrap`;
  }
  return undefined;
}

/** Refuses the sessions if any would run a model's or a cassette's commands unconfined. Throws InputError. */
export async function guardSessions(
  plans: readonly SessionPlan[],
  inputs: RunInputs,
  settings: RunSettings,
): Promise<void> {
  for (const plan of plans) {
    const suite = inputs.suites[plan.suite];
    const cassette = inputs.cassettes[plan.cassette ?? ""];
    const upstream = inputs.upstreams[plan.model];
    if (suite) await requireSandbox(suite, settings, { plan, cassette, upstream });
  }
}

/** Refuses to make workspaces and HOMEs in a folder where an agent could do harm. */
export function guardWorkFolder(
  folder: string,
  sandbox: SandboxKind,
  env: NodeJS.ProcessEnv,
  warn: (message: string) => void,
): void {
  const danger = dangerOf(realPathOf(folder), sandbox);
  if (danger === undefined) return;
  if (env.DHELIX_E2E_ALLOW_UNSAFE === "1") {
    warn(`DHELIX_E2E_ALLOW_UNSAFE=1: making workspaces in ${folder}, although ${danger}.`);
    return;
  }
  const fix =
    "Set E2E_WORKDIR to a folder of its own, outside any repository. DHELIX_E2E_ALLOW_UNSAFE=1 overrides this.";
  throw new InputError(`Workspaces cannot be made in ${folder}: ${danger}.`, fix);
}

/** Fixes the digest of each image once, for the whole run. Throws InputError. */
export async function pinImages(
  suites: readonly Suite[],
  settings: RunSettings,
): Promise<RunSettings["images"]> {
  const references = new Set(suites.flatMap((suite) => imageFor(suite, settings) ?? []));
  if (references.size === 0) return undefined;
  const { pinImage } = await import("@dhelix-e2e/sandbox");
  const images: Record<string, PinnedImage> = {};
  for (const reference of references)
    images[reference] = await pinImage(reference, settings.environment.PATH);
  return images;
}

/** Refuses suites that this machine cannot grade, naming all that they lack. It fetches their images. */
export async function requireToolchains(
  suites: readonly Suite[],
  settings: RunSettings,
): Promise<void> {
  const bySuite = new Map<string, Lack[]>();
  const confinements = new Map<Suite, Confinement>();
  for (const suite of suites.filter(({ kind }) => kind !== "harbor")) {
    const confinement = await confine(suite, settings);
    confinements.set(suite, confinement);
    const lacks = settings.allowUnverified ? [] : await lacksOf(suite, confinement);
    if (lacks.length > 0) bySuite.set(suite.id, lacks);
  }
  if (bySuite.size > 0) {
    throw new InputError(
      describeLacks(bySuite),
      "Install it, or pass --allow-unverified to run what can be run.",
    );
  }
  for (const [suite, confinement] of confinements) {
    await requireBrowser(suite, settings, confinement);
  }
}

/** Lets each plug-in refuse a live suite that this machine could not grade. Throws InputError. */
export async function requireFitMachine(
  sessions: readonly SessionPlan[],
  suites: readonly Suite[],
  settings: RunSettings,
  given: Plugins,
  say: (message: string) => void = () => undefined,
): Promise<void> {
  for (const suite of suites) {
    if (!sessions.some((plan) => plan.suite === suite.id && plan.mode === "live")) continue;
    const plugins = given.with(suite.plugins);
    for (const plugin of plugins.all) await plugin.beforeLive?.(suite, { settings, plugins, say });
  }
}

async function requireStart(
  { id, command, readable }: AgentInstall,
  confinement: Confinement,
): Promise<void> {
  // The harness runs programs of its own on its Node, whatever the agent is made of.
  for (const program of new Set([command[0] ?? "", process.execPath])) {
    const trial = { command: [program, "--version"], readable, timeoutMs: START_TIMEOUT_MS };
    const result = await tryInside(confinement, trial);
    if (!neverBegan(result)) continue;
    throw new InputError(
      `The ${id} agent cannot start in the image. ${program} ${result.description}: ${lastLines(result.output, 3)}`,
      "The agent and Node.js are mounted from this machine. Choose an image with /bin/sh, the same C library as this machine in at least the same version, libstdc++, and the agent's interpreter.",
    );
  }
}

/** Refuses an image in which an agent cannot start. */
export async function requireAgentsStart(
  suites: readonly Suite[],
  agents: readonly AgentInstall[],
  settings: RunSettings,
): Promise<void> {
  const network = settings.network ?? "isolated";
  for (const suite of suites.filter((one) => imageFor(one, settings) !== undefined)) {
    const confinement = await confine(suite, { ...settings, network });
    for (const agent of agents) await requireStart(agent, confinement);
  }
}
