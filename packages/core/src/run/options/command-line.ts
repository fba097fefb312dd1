import { shellLine } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import type { AgentInstall } from "../../domain/agent.ts";
import { type Mode, SCRIPTED_MODEL } from "../../domain/mode.ts";
import {
  decimal,
  type RunOption,
  type ValueKind,
  type ValueTypes,
} from "../../domain/run-option.ts";
import { OPTION_ROWS, type RunOptionName } from "../../domain/run-options.ts";
import type { Rates } from "../../domain/spend.ts";
import type { Suite } from "../../domain/suite.ts";
import { goesLive, type RunRequest } from "./request.ts";

export interface SessionChoice {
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

/** For each kind of value, the arguments of its flag. The flag is repeated for each. */
const ARGUMENTS: { [Kind in Exclude<ValueKind, "switch">]: (value: ValueTypes[Kind]) => string[] } =
  {
    text: (text) => [text],
    variable: (name) => [name],
    names: (names) => names,
    texts: (texts) => texts,
    ports: (ports) => ports.map(String),
    count: (count) => [`${count}`],
    turn: (turn) => [`${turn}`],
    duration: (ms) => [ms % 1000 === 0 ? formatDuration(ms) : `${ms}ms`],
    size: (size) => [size],
    dollars: (amount) => [decimal(amount)],
    prices: (prices) => Object.entries(prices).map(formatPrice),
  };

function wordsFor(option: RunOption, value: unknown): string[] {
  const [flag = ""] = option.flag.split(" ");
  if (value === undefined || value === false) return [];
  if (option.value === "switch") return [flag];
  const kind = typeof option.value === "string" ? option.value : "text";
  return ARGUMENTS[kind](value as never).flatMap((argument) => [flag, argument]);
}

/** The request, narrowed to one session. */
function requestForSession(
  request: RunRequest,
  { mode, model, record, baseUrl }: SessionChoice,
): RunRequest {
  const namesModel = model !== undefined && (model !== SCRIPTED_MODEL || mode === "replay");
  const prices = Object.entries(request.prices ?? {}).filter(
    ([name]) => name === model || name === request.judge,
  );
  return {
    ...request,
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
  const reachesService = mode === "live" || baseUrl !== undefined;
  const isReplay = mode === "replay";
  const applies: Record<RunOption["reproduced"], boolean> = {
    always: true,
    never: false,
    "in-replay": isReplay,
    "going-live": isReplay && reachesService && goesLive(request),
    "with-cassettes": isReplay || record,
    "with-service": reachesService,
  };
  const values = requestForSession(request, choice);
  const repeated = OPTION_ROWS.filter(([, option]) => applies[option.reproduced]);
  const flags = repeated
    .sort(([a], [b]) => (FLAG_RANKS[a] ?? 0) - (FLAG_RANKS[b] ?? 0))
    .flatMap(([name, option]) => wordsFor(option, values[name]));
  const selection = [...(suite.flags ?? [flagFor(suite), suite.selector]), ...agent.selector];
  const variables = Object.entries(request.variables ?? {}).map(
    ([name, value]) => `${name}=${shellLine([value])}`,
  );
  return [...variables, shellLine(["dhelix-e2e", "run", ...selection, ...flags])].join(" ");
}
