/** Calibrates an agent afresh, and says what was found and what stands between it and a fair test. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Calibration } from "@dhelix-e2e/agents";
import { InputError, unique } from "@dhelix-e2e/base";
import {
  type AgentDriver,
  type AgentInstall,
  CORE_ONLY,
  missingFeature,
  missingMeans,
  type RunSettings,
  type Suite,
} from "@dhelix-e2e/core";
import { findSuites } from "@dhelix-e2e/core/suite";
import type { Diagnosis } from "@dhelix-e2e/core/toolchains";
import { proxyEnvironment } from "@dhelix-e2e/sandbox";
import { calibrate, type Measurement } from "../calibration/calibrate.ts";
import { KeptCalibration } from "../calibration/kept.ts";
import { isComplete, type Lab, suiteOf, type Trial, withLab } from "../calibration/lab.ts";
import { planTrial, type TrialOptions } from "../trial.ts";

/** An agent without its service may try again for minutes, and has long since shown where. */
const LISTENING_MS = 15_000;
const SEE_FIELDS = "see the fields of an agent file in docs/reference/agent.md";

export interface Examination {
  agent: AgentInstall;
  findings: Diagnosis[];
  /** Absent unless it is whole. */
  calibration?: Calibration;
}

const sound = (name: string, detail: string): Diagnosis => ({ name, ok: true, detail });
const faulty = (name: string, detail: string, fix: string): Diagnosis => ({
  name,
  ok: false,
  detail,
  fix,
});
const quoted = (texts: readonly string[]): string =>
  texts.map((text) => JSON.stringify(text)).join(", ");

/** Gives the agent a proxy that refuses everything, and resolves to the hosts that it asked for. */
async function hostsTried(lab: Lab): Promise<string[]> {
  const hosts: string[] = [];
  const proxy = createServer(({ headers }, response) => {
    hosts.push(headers.host ?? "");
    response.writeHead(403).end();
  });
  proxy.on("connect", ({ url = "" }, socket) => {
    hosts.push(url.replace(/:(80|443)$/, ""));
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const { port } = proxy.address() as AddressInfo;
  try {
    await lab.play({
      turns: [{ prompt: "Say hello.", steps: [{ say: "Hello.", actions: [] }] }],
      // Node's own fetch uses a proxy only when it is told to.
      env: { ...proxyEnvironment(`http://127.0.0.1:${port}`), NODE_USE_ENV_PROXY: "1" },
      limits: { turnTimeoutMs: LISTENING_MS },
      prepare: ({ sandbox }) =>
        sandbox.allowPort(port, (socket) => proxy.emit("connection", socket.resume())),
    });
    return unique(hosts).filter((host) => host !== "");
  } finally {
    proxy.close().closeAllConnections();
  }
}

async function unreachedGateway(lab: Lab, { summary }: Trial): Promise<Diagnosis> {
  const hosts = await hostsTried(lab);
  const why =
    hosts.length > 0
      ? `it tried to reach ${hosts.join(", ")}`
      : "it bypasses the gateway or stops first";
  return faulty(
    "gateway",
    `no request arrived: ${why}. ${summary.end?.message}`,
    'give it "{gateway}/v1" and "{token}" under env or home, by the names that it reads',
  );
}

function historyFinding({ beginsAfresh }: AgentDriver, { keepsHistory }: Calibration): Diagnosis[] {
  if (keepsHistory === undefined) return [];
  if (keepsHistory) return [sound("history", "the second turn holds the first")];
  const detail = "it keeps no history: the second turn lacks the first prompt";
  const resume = "add the arguments that resume under laterCommand";
  if (beginsAfresh) return [sound("history", `${detail}\nif it can go on, ${resume}`)];
  return [faulty("history", detail, `${resume}, or set keepsHistory: false`)];
}

function instructionsFinding(lab: Lab, { readsInstructions: read = [] }: Calibration): Diagnosis {
  const said = lab.said.instructionFile;
  const found = read.length > 0 ? `it reads ${read.join(", ")}` : "it reads no instruction file";
  if (said === undefined || read.includes(said)) return sound("instructions", found);
  return faulty(
    "instructions",
    `${said} never arrives at the model${read.length > 0 ? `, but ${found}` : ""}`,
    "correct instructionFile, or give it the setting that makes it trust the workspace under env or home",
  );
}

/** The kinds of each offered tool, by its name. */
function kindsOffered({ tools }: AgentDriver, { exchanges }: Trial): Map<string, string[]> {
  const names = unique(exchanges.flatMap(({ request }) => request.tools.map(({ name }) => name)));
  const kindsOf = (name: string): string[] => tools.kindsOf(name).filter((one) => one !== "other");
  return new Map(names.map((name) => [name, kindsOf(name)]));
}

function toolsFinding(kinds: ReadonlyMap<string, string[]>): Diagnosis {
  if (kinds.size === 0) return sound("tools", "it offers none");
  const known = [...kinds].filter(([, own]) => own.length > 0);
  const rest = [...kinds].flatMap(([name, own]) => (own.length > 0 ? [] : name));
  if (known.length === 0) {
    return faulty(
      "tools",
      `none was seen to read, write or run anything: ${rest.join(", ")}`,
      `give each a kind, as in tools: { ${rest[0]}: read }`,
    );
  }
  const listed = known.map(([name, own]) => `${name} (${unique(own).join(", ")})`).join(", ");
  return sound("tools", rest.length > 0 ? `${listed}\ntaken as other: ${rest.join(", ")}` : listed);
}

/** A row for each habit that it has. */
function habitFindings(found: Calibration): Diagnosis[] {
  const { sideRequests, summaries, summaryTags, context, banner, bookkeeping, userCan } = found;
  const rows = {
    untried:
      found.untriedTools &&
      `no sandbox without a network is here, so name the kinds of these under tools: ${found.untriedTools.join(", ")}`,
    upkeep: sideRequests && `its own requests hold ${quoted(sideRequests)}`,
    summaries:
      summaries &&
      `it asks for one with ${quoted(summaries)}${summaryTags ? `, in <${summaryTags[0]}>` : ""}`,
    context:
      context &&
      `it puts ${context.map(([, end]) => end.replace("/", "")).join(", ")} around a prompt`,
    reply: banner
      ? `it also prints ${quoted(banner)}`
      : found.reply && "it prints more than its reply, so the model's last text counts",
    workspace: bookkeeping && `it keeps files of its own: ${bookkeeping.join(", ")}`,
    user: userCan && `a suite's user can: ${userCan.join(", ")}`,
    window: found.obeysWindow && "it obeys E2E_MAX_CONTEXT_TOKENS",
  };
  return Object.entries(rows).flatMap(([name, detail]) => (detail ? sound(name, detail) : []));
}

async function scriptFinding(lab: Lab, known: Calibration): Promise<Diagnosis> {
  const write = { verb: "write", path: "word.txt", content: "marmalade\n" } as const;
  const steps = [{ actions: [write] }, { say: "It is written.", actions: [] }];
  const trial = await lab.play({
    turns: [
      { prompt: "Say hello.", steps: [{ say: "Hello.", actions: [] }] },
      { prompt: "Write the word in a new file.", steps },
    ],
    known,
  });
  const isWritten = trial.workspace.readText(write.path)?.includes("marmalade");
  if (isComplete(trial) && isWritten) return sound("script", "it wrote a file as the script said");
  const why = isComplete(trial)
    ? "the file that the script wrote is not there"
    : trial.summary.end?.message;
  return faulty("script", why ?? "", SEE_FIELDS);
}

/** A drill may still miss its hard spot, which only running it shows. */
function drillsFinding(
  { id }: AgentInstall,
  driver: AgentDriver,
  kinds: readonly string[],
): Diagnosis {
  const has = [
    ...kinds,
    ...(driver.keepsHistory ? ["history"] : []),
    ...(driver.beginsAfresh ? [] : ["conversation"]),
    ...(driver.lacksInstructionFile ? [] : ["instructions"]),
  ];
  const lackOf = (suite: Suite): string | undefined => {
    const { turns, needs = [], agents } = suite;
    const need = needs.find((one) => !has.includes(one));
    if (agents && !agents.includes(id)) return "they are for other agents";
    if (need === "history" || need === "conversation") return "it keeps no history";
    if (need === "instructions") return "it reads no instruction file";
    return need
      ? `it has no ${need} tool`
      : (missingMeans(turns, driver.means) ?? missingFeature(suite, driver));
  };
  const drills = findSuites("all", CORE_ONLY, "drill");
  const lacks = drills.flatMap((drill) => lackOf(drill) ?? []);
  const notes = unique(lacks).map(
    (lack) => `not ${lacks.filter((one) => one === lack).length}, because ${lack}`,
  );
  return sound(
    "drills",
    [`up to ${drills.length - lacks.length} of ${drills.length} apply`, ...notes].join("\n"),
  );
}

async function findingsOf(
  lab: Lab,
  agent: AgentInstall,
  measured: Measurement,
): Promise<Diagnosis[]> {
  const { plain, calibration, problem } = measured;
  const { end, turns } = plain.summary;
  if (turns.length === 0 || turns[0]?.cause === "launch") {
    const fix =
      "list the files that it misses under readable, give its settings under env or home, or correct its command";
    return [faulty("launch", end?.message ?? "", fix)];
  }
  const launch = sound("launch", `version ${agent.version}`);
  if (plain.exchanges.length === 0) return [launch, await unreachedGateway(lab, plain)];
  const driver = lab.driver(calibration);
  const kinds = kindsOffered(driver, plain);
  return [
    launch,
    sound("gateway", `its requests arrive, as ${calibration.wire ?? plain.exchanges[0]?.wire}`),
    ...(problem === undefined ? [] : [faulty("calibration", problem, SEE_FIELDS)]),
    ...historyFinding(driver, calibration),
    instructionsFinding(lab, calibration),
    toolsFinding(kinds),
    ...habitFindings(calibration),
    await scriptFinding(lab, calibration),
    drillsFinding(agent, driver, [...kinds.values()].flat()),
  ];
}

/** Finds and prepares an agent as a run would. Throws InputError. */
export async function planAgent(
  options: TrialOptions,
): Promise<{ agent: AgentInstall; settings: RunSettings }> {
  const { manifest, inputs } = await planTrial(suiteOf({ turns: [] }), options);
  const [agent] = Object.values(inputs.agents);
  if (agent) return { agent, settings: manifest.settings };
  throw new InputError(`The ${options.agent} agent was not found.`, "Name one with --agent.");
}

export async function examineAgent(
  options: TrialOptions,
  signal: AbortSignal,
): Promise<Examination> {
  const { agent, settings } = await planAgent(options);
  const kept = new KeptCalibration(agent, settings);
  const measured = await calibrate(agent, settings, signal);
  const findings = await withLab({ agent, settings, signal }, (lab) =>
    findingsOf(lab, agent, measured),
  );
  if (measured.problem !== undefined) return { agent, findings };
  kept.write(measured.calibration);
  return { agent, findings, calibration: measured.calibration };
}
