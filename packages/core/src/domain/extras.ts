/** The variables and arguments that `--env` and `--agent-arg` add to an agent's own. */
import { InputError, mapValues } from "@dhelix-e2e/base";
import { replaceShapes, secretVariables } from "@dhelix-e2e/fixtures";
import type { AgentExtras, Extra } from "./agent.ts";
import type { RunOptionValues } from "./run-options.ts";
import { held, type Secrets } from "./upstream.ts";

type Given = Pick<RunOptionValues, "env" | "agentArgs">;

const VARIABLE = /^[A-Za-z_]\w*$/;
/** Unlike a `…KEY`, these are secret however short their values are. */
const SECRET_NAME = /(?:TOKEN|SECRET|PASSWORD|PASSWD)$/i;
const URL_WITH_PASSWORD = /\w:\/\/[^/\s@]*:[^/\s@]+@/;
/** Takes the `--api-key` of `--api-key=VALUE`, and the `auth.token` of `auth.token=VALUE`, but no padded Base64. */
const FLAG_WITH_VALUE = /^([\w.-]{1,40})=(?!=|$)/;
/** What a command shows in place of a secret argument, for the user to fill in. */
export const WITHHELD = "SECRET";

function looksSecret(name: string, value: string, shell: NodeJS.ProcessEnv): boolean {
  if (value === "") return false;
  return (
    SECRET_NAME.test(name) ||
    secretVariables({ [name]: value }).length > 0 ||
    URL_WITH_PASSWORD.test(value) ||
    replaceShapes(value, () => "") !== value ||
    secretVariables(shell).some(([, secret]) => value.includes(secret))
  );
}

/** Never echoes what it refuses, unless that cannot be a key. */
function valueIn(shell: NodeJS.ProcessEnv, name: string): string {
  const value = shell[name];
  if (value) return value;
  const shown = /^[A-Z_][A-Z_]*\d{0,2}[A-Z_]*$/.test(name) ? name : "a variable";
  throw new InputError(
    `--env passes on ${shown}, which is not set.`,
    "Set it in the environment or in .env, or write --env NAME=VALUE.",
  );
}

/**
 * Parts what may be stored from what looks secret. A secret goes by the name of the variable in which `resume` and
 * other machines find it again. Throws InputError.
 */
export function splitExtras(
  { env = {}, agentArgs = [] }: Given,
  shell: NodeJS.ProcessEnv,
): { extras?: AgentExtras; secrets: Secrets } {
  const secrets: Record<string, string> = {};
  if (Object.keys(env).length + agentArgs.length === 0) return { secrets };
  if (!Object.keys(env).every((name) => VARIABLE.test(name))) {
    throw new InputError(
      "--env is given something that is not the name of a variable.",
      "Write it like --env LOG_LEVEL=debug.",
    );
  }
  const withhold = (secret: string, value: string, lead = ""): Extra => {
    secrets[secret] = value;
    return { secret, lead };
  };
  const variables = mapValues(env, (given, name) => {
    const value = given ?? valueIn(shell, name);
    if (!looksSecret(name, value, shell)) return value;
    // A variable of the same name may hold another key, which the user never gave this agent.
    return withhold(shell[name] === value ? name : `E2E_AGENT_${name}`, value);
  });
  const args = agentArgs.map((word, at) => {
    const [, flag] = FLAG_WITH_VALUE.exec(word) ?? [];
    const lead = flag === undefined ? "" : `${flag}=`;
    const value = word.slice(lead.length);
    const before = agentArgs[at - 1] ?? "";
    const followsFlag = before.startsWith("-") && !word.startsWith("-");
    const name = flag ?? (followsFlag ? before : "");
    return looksSecret(name, value, shell)
      ? withhold(`E2E_AGENT_ARG_${at + 1}`, value, lead)
      : word;
  });
  return { extras: { env: variables, args }, secrets };
}

/** As a command may show them. A secret variable is passed on from the shell that runs the command. */
export function shownExtras(extras: AgentExtras | undefined): Given {
  return {
    env: extras && mapValues(extras.env, (one) => (typeof one === "string" ? one : null)),
    agentArgs: extras?.args.map((one) => (typeof one === "string" ? one : one.lead + WITHHELD)),
  };
}

export function holdsSecret({ env, args }: AgentExtras = { env: {}, args: [] }): boolean {
  return [...Object.values(env), ...args].some((one) => typeof one !== "string");
}

/** As the agent gets them. */
export function revealedExtras(
  extras: AgentExtras | undefined,
  secrets: Secrets,
): { env: Record<string, string>; args: string[] } {
  const reveal = (one: Extra): string =>
    typeof one === "string" ? one : one.lead + held(secrets, one.secret);
  return { env: mapValues(extras?.env ?? {}, reveal), args: extras?.args.map(reveal) ?? [] };
}
