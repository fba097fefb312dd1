import { shellLine } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import type { AgentInstall } from "../../domain/agent.ts";
import { shownExtras } from "../../domain/extras.ts";
import { type Mode, SCRIPTED_MODEL } from "../../domain/mode.ts";
import {
  decimal,
  OPTION_ROWS,
  type RunOption,
  type RunOptionName,
} from "../../domain/run-options.ts";
import type { Rates } from "../../domain/spend.ts";
import type { Suite } from "../../domain/suite.ts";
import { goesLive, type RunRequest } from "./request.ts";

interface SessionChoice {
  suite: Suite;
  agent: AgentInstall;
  mode: Mode;
  model?: string;
  record?: boolean;
  /** The base URL of the service that the session or its judge reaches, without its secrets. */
  baseUrl?: string;
}

/** What matters most stands first and last. The other flags keep the order of the table. */
const FLAG_RANKS: Partial<Record<RunOptionName, number>> = { mode: -2, models: -1, record: 1 };

function formatPrice([model, price]: [string, Rates]): string {
  const { input, output, cacheWrite } = price;
  const cachedInput = price.cachedInput ?? (cacheWrite === undefined ? undefined : input);
  const rates = [input, output, cachedInput, cacheWrite].filter((rate) => rate !== undefined);
  return `${model}=${rates.map(decimal).join("/")}`;
}

const formatMs = (ms: number): string => (ms % 1000 === 0 ? formatDuration(ms) : `${ms}ms`);

const formatVariable = ([name, value]: [string, string | null]): string =>
  value === null ? name : `${name}=${value}`;

/** The flag is repeated for each item of a list. */
function wordsFor({ flag, value: kind }: RunOption, value: unknown): string[] {
  const [name = ""] = flag.split(" ");
  if (value === undefined || value === false) return [];
  if (kind === "switch") return [name];
  if (kind === "duration") return [name, formatMs(value as number)];
  if (kind === "environment") {
    return Object.entries(value as object).flatMap((one) => [name, formatVariable(one)]);
  }
  const items =
    kind === "prices" ? Object.entries(value as object).map(formatPrice) : [value].flat();
  return items.flatMap((item) => [name, typeof item === "number" ? decimal(item) : String(item)]);
}

/** The request, narrowed to one session. */
function requestForSession(
  request: RunRequest,
  { agent, mode, model, record, baseUrl }: SessionChoice,
): RunRequest {
  const namesModel = model !== undefined && (model !== SCRIPTED_MODEL || mode === "replay");
  const prices = Object.entries(request.prices ?? {}).filter(
    ([name]) => name === model || name === request.judge,
  );
  return {
    ...request,
    ...shownExtras(agent.extras),
    mode,
    record,
    models: namesModel ? [model] : undefined,
    baseUrl: request.baseUrl === undefined ? undefined : baseUrl,
    prices: Object.fromEntries(prices),
  };
}

const flagFor = ({ kind, id, selector }: Suite): string =>
  kind === "drill" && selector === id ? "--drill" : "--suite";

/** The command that runs one session of a request by itself. */
export function sessionCommand(request: RunRequest, choice: SessionChoice): string {
  const { suite, agent, mode, record = false, baseUrl } = choice;
  if (suite.isInCode) {
    const options = `mode: "${mode}"${record ? ", record: true" : ""}`;
    return `# Run the code that holds the suite "${suite.id}", with { ${options} }`;
  }
  const reachesService = mode === "live" || baseUrl !== undefined;
  const isReplay = mode === "replay";
  const applies: Record<NonNullable<RunOption["reproduced"]>, boolean> = {
    never: false,
    "in-replay": isReplay,
    "going-live": isReplay && reachesService && goesLive(request),
    "with-cassettes": isReplay || record,
    "with-service": reachesService,
  };
  const values = requestForSession(request, choice);
  const flags = OPTION_ROWS.filter(
    ([, { picks, reproduced }]) => !picks && (!reproduced || applies[reproduced]),
  )
    .sort(([a], [b]) => (FLAG_RANKS[a] ?? 0) - (FLAG_RANKS[b] ?? 0))
    .flatMap(([name, option]) => wordsFor(option, values[name]));
  const selection = [...(suite.flags ?? [flagFor(suite), suite.selector]), ...agent.selector];
  const variables = Object.entries(request.variables ?? {}).map(
    ([name, value]) => `${name}=${shellLine([value])}`,
  );
  return [...variables, shellLine(["dhelix-e2e", "run", ...selection, ...flags])].join(" ");
}
