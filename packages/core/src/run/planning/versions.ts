/** Several versions of one agent in one run. Whoever plans it has them checked out and built. */
import { join, relative } from "node:path";
import { InputError, unique } from "@dhelix-e2e/base";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import type { AgentCatalog, AgentInstall } from "../../domain/agent.ts";
import type { AgentVersion } from "../../domain/manifest.ts";
import type { RunRequest, Shell } from "../options/request.ts";
import { requirePathUsed, selectAgents } from "./select.ts";

/** Stands for the user's checkout, with its uncommitted work. */
export const CHECKOUT = ".";
const MAX_VERSIONS = 8;

/** For a command that takes a plan, but compares nothing. */
export const ONE_VERSION = { against: undefined, versions: undefined, untilDecided: undefined };

export interface BuiltVersion extends Omit<AgentVersion, "agent"> {
  /** The user's checkout, of which `folder` is a version. */
  repository: string;
  /** Selects the agent in `folder`. */
  request: RunRequest;
}

/** An agent of a run, with the name that its sessions give it. */
export interface NamedAgent {
  name: string;
  agent: AgentInstall;
}

function requireSoundOptions(request: RunRequest, refs: readonly string[]): void {
  const { against, versions, untilDecided, mode = "live", repeat = 1 } = request;
  if (against !== undefined && versions !== undefined) {
    throw new InputError("--against and --versions both name versions.", "Leave one out.");
  }
  if (unique(refs).length < refs.length || refs.length > MAX_VERSIONS) {
    throw new InputError(
      `A run takes up to ${MAX_VERSIONS} versions, each once.`,
      `These are named: ${refs.join(", ")}.`,
    );
  }
  if (refs.length > 1 && request.record) {
    throw new InputError("Two versions would record to one cassette.", "Record one of them alone.");
  }
  if (refs.length > 1 && request.shard !== undefined) {
    throw new InputError(
      "A shard would part the sessions that are compared.",
      "Leave out --shard.",
    );
  }
  if (!untilDecided) return;
  if (refs.length < 2) {
    throw new InputError("--until-decided needs two versions to compare.", "Add --against REF.");
  }
  if (mode !== "live") {
    throw new InputError(
      "--until-decided is for a live model. Fixed replies need no repeats.",
      "Leave it out, or use --mode live.",
    );
  }
  if (repeat < 2) {
    throw new InputError(
      "--until-decided needs a limit.",
      "Give the most repeats that you would pay for, such as --repeat 50.",
    );
  }
}

/** The git refs that a request asks for, the base first. None for a plain run. Throws InputError. */
export function refsOf(request: RunRequest): string[] {
  const { against, versions = [] } = request;
  const refs = against === undefined ? versions : [against, CHECKOUT];
  requireSoundOptions(request, refs);
  return refs;
}

/** An agent that runs from elsewhere would be compared with itself, and never differ. */
function requireOwnProgram({ id, command, settings }: AgentInstall, version: BuiltVersion): void {
  const { folder, repository, ref } = version;
  if (folder === repository) return;
  const file = JSON.stringify(settings?.file ?? {});
  const isOwn = file.includes("{dir}") || command.some((word) => word.includes(folder));
  const borrowed = command
    .slice(1)
    .find((word) => word.includes(`${repository}/`) && !word.includes(folder));
  if (isOwn && borrowed === undefined) return;
  throw new InputError(
    `At ${ref}, the command of ${id} runs ${borrowed ?? command[0]}, which is the same for every version.`,
    "In the agent file, name the program by its path from {dir}, and commit that.",
  );
}

/** The checkout, and a version that runs alone, keep the agent's own name, so that trends and other runs know them. */
export async function findVersions(
  built: readonly BuiltVersion[],
  catalog: AgentCatalog,
  shell: Shell,
): Promise<(NamedAgent & { version: AgentVersion })[]> {
  const found: [BuiltVersion, AgentInstall][] = [];
  for (const version of built) {
    const agents = await selectAgents(version.request, catalog, shell).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      const problem = `The agent cannot run in the copy of ${version.ref}, which has only what git and --build put there.`;
      throw new InputError(problem, error.message);
    });
    requirePathUsed(version.request.agentPath, agents.found);
    for (const agent of agents.found) {
      requireOwnProgram(agent, version);
      found.push([version, agent]);
    }
  }
  // Cassettes and suites know the agent by the id that it has now.
  const id = found.at(-1)?.[1].id ?? "";
  return found.map(([{ ref, commit, folder }, agent]) => {
    const name = ref === CHECKOUT || built.length === 1 ? id : `${id}@${ref}`;
    return { name, agent: { ...agent, id }, version: { agent: name, ref, commit, folder } };
  });
}

/** Each version has its own copy of the suites and cassettes that its repository holds. */
export function hiddenInVersions(
  hidden: readonly string[],
  built: readonly BuiltVersion[],
): string[] {
  const copies = built.flatMap(({ repository, folder }) =>
    hidden
      .filter((path) => isWithin(repository, path))
      .map((path) => join(folder, relative(repository, path))),
  );
  return unique([...hidden, ...copies]);
}

/** Each goes first in turn, so that none always meets a cold cache or a fresh rate limit. */
export function inTurn<T>(versions: readonly T[], repeat: number): T[] {
  const first = repeat % versions.length;
  return [...versions.slice(first), ...versions.slice(0, first)];
}
