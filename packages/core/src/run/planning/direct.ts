/** Agents that talk to their vendor's own service, past the gateway. */
import { InputError } from "@dhelix-e2e/base";
import type { AgentInstall } from "../../domain/agent.ts";
import type { Secrets } from "../../domain/upstream.ts";
import type { RunRequest } from "../options/request.ts";

/** Such an agent's service chooses the model. */
export const VENDOR_MODEL = "vendor-default";

/** The values of the credentials that the user named for this agent. Throws InputError unless it can run. */
export function directSecrets(
  { id, direct }: AgentInstall,
  request: RunRequest,
  env: NodeJS.ProcessEnv,
): Secrets {
  if ((request.mode ?? "live") !== "live" || request.record) {
    throw new InputError(
      `${id} talks to its vendor's service, so it cannot be scripted, recorded or replayed.`,
      "Use --mode live.",
    );
  }
  if (!direct?.credentials.length) {
    throw new InputError(
      `${id} needs a login, and gets only the variables that you name.`,
      `Add --agent-env ${direct?.login}.`,
    );
  }
  const unset = direct.credentials.find((name) => !env[name]);
  if (unset) {
    throw new InputError(
      `${id} needs ${unset}, which is not set.`,
      "Set it in the environment or in .env.",
    );
  }
  return Object.fromEntries(direct.credentials.map((name) => [name, `${env[name]}`]));
}

/** Never echoes what it refuses, which may be the secret itself. */
export function requireCredentialsUsed(
  names: readonly string[],
  agents: readonly AgentInstall[],
): void {
  const used = agents.flatMap(({ direct }) => direct?.credentials ?? []);
  if (names.every((name) => used.includes(name))) return;
  const logins = agents.flatMap(({ direct }) => direct?.login ?? []);
  throw new InputError(
    "--agent-env names something that no selected agent takes.",
    `Give the name of a variable, not its value${logins.length > 0 ? `, such as ${logins.join(" or ")}` : ". Only an agent that talks to its vendor's service takes one"}.`,
  );
}
