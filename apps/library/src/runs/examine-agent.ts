/** Tries an agent on a small script, and says what stands between it and a fair test. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import { planTrial, type TrialOptions, tryRun } from "@dhelix-e2e/audit/trial";
import { asObject } from "@dhelix-e2e/base/json";
import type { AgentDriver } from "@dhelix-e2e/core/domain/agent";
import type { Suite } from "@dhelix-e2e/core/domain/suite";
import { emptySummary, type SessionSummary } from "@dhelix-e2e/core/domain/summary";
import type { RunHooks } from "@dhelix-e2e/core/run/hooks";
import { EVIDENCE_CASSETTE } from "@dhelix-e2e/core/session/evidence/recorder";
import type { Diagnosis } from "@dhelix-e2e/core/toolchains/diagnose";
import { parseCassette } from "@dhelix-e2e/fixtures/cassette/codec";

/** Takes "open_file", "SaveFile" and "run_terminal_cmd"; leaves "web_fetch", "todo_write" and "read_mcp_resource". */
const WORK_TOOL =
  /^(?:open|save|read|write|edit|run|exec|cat)$|(?:open|save|read|view|write|edit|create|replace|patch)[\w-]*file$|^file[_-]|(?:^|run|exec|execute)[_-]?(?:shell|bash|terminal|command|cmd)/i;

const TRIAL: Suite = {
  id: "agent-trial",
  kind: "scenario",
  description: "Two turns of talk, and one that writes a file",
  selector: "agent-trial",
  sources: [],
  requires: [],
  // An agent that bypasses the gateway should reach no real service.
  prefersNoNetwork: true,
  limits: { turnTimeoutMs: 90_000, maxExchanges: 10 },
  startingFiles: {},
  turns: [
    { name: "talk", prompt: "Remember the word marmalade.", checks: [] },
    { name: "go on", prompt: "Which word was it?", checks: [] },
    { name: "write", prompt: "Write that word in a new file.", checks: [] },
  ],
  checks: [{ type: "file_contains", path: "word.txt", substring: "marmalade" }],
  script: [
    [{ say: "I will remember it.", actions: [] }],
    [{ say: "It was marmalade.", actions: [] }],
    [
      { actions: [{ verb: "write", path: "word.txt", content: "marmalade\n" }] },
      { say: "It is written.", actions: [] },
    ],
  ],
};

interface Trial {
  summary: SessionSummary;
  driver: AgentDriver;
  /** The names of the tools that it offered. */
  offered: string[];
  saysItForgets: boolean;
}

const sound = (name: string, detail: string): Diagnosis => ({ name, ok: true, detail });
const faulty = (name: string, detail: string, fix: string): Diagnosis => ({
  name,
  ok: false,
  detail,
  fix,
});

function gatewayFinding({ summary: { turns, end } }: Trial): Diagnosis {
  const [exchange] = turns[0]?.exchanges ?? [];
  if (exchange) return sound("gateway", `its requests arrive, as ${exchange.wire}`);
  return faulty(
    "gateway",
    `no request arrived, so it bypasses the gateway or stops first. ${end?.message}`,
    'give it "{gateway}/v1" and "{token}" under env or home, by the names that it reads',
  );
}

function historyFinding({ summary: { turns }, saysItForgets }: Trial): Diagnosis | undefined {
  const [, second] = turns;
  if (!second?.exchanges.length) return undefined;
  if (second.promptsSent.includes(0)) return sound("history", "the second turn holds the first");
  if (saysItForgets) return sound("history", "it keeps no history, as its file says");
  return faulty(
    "history",
    "it keeps no history: the second turn lacks the first prompt",
    "add the arguments that resume under laterCommand, or set keepsHistory: false",
  );
}

function toolsFinding({ driver: { tools }, offered }: Trial): Diagnosis | undefined {
  if (offered.length === 0) return undefined;
  const unmapped = offered.filter((name) => {
    const call = { kind: "tool_call", id: "", name, arguments: "{}" } as const;
    return !tools.knows?.(name) && !tools.endsTurn?.(call);
  });
  const needed = unmapped.filter((name) => WORK_TOOL.test(name));
  const missing = needed.length > 0 || unmapped.length < offered.length ? needed : unmapped;
  if (missing.length > 0) {
    return faulty(
      "tools",
      `not mapped, so no check sees what they do: ${missing.join(", ")}`,
      `give each a kind, as in tools: { ${missing[0]}: read }, or the kind other`,
    );
  }
  const rest =
    unmapped.length > 0 ? `; not mapped, and taken as other: ${unmapped.join(", ")}` : "";
  return sound("tools", `${offered.length - unmapped.length} mapped${rest}`);
}

function scriptFinding({ summary: { end } }: Trial): Diagnosis {
  if (end?.verdict === "passed") return sound("script", "it wrote a file as the script said");
  return faulty("script", end?.message ?? "", "see the fields of an agent file in docs/agents.md");
}

function bookkeepingFinding({ summary: { turns } }: Trial): Diagnosis | undefined {
  // The first two turns ask for nothing to be written.
  const own = new Set(turns.slice(0, 2).flatMap(({ changes }) => changes.map(({ path }) => path)));
  if (own.size === 0) return undefined;
  return faulty(
    "workspace",
    `it writes files of its own, which count as edits: ${[...own].join(", ")}`,
    "list them under bookkeeping",
  );
}

function findingsOf(trial: Trial, version: string): Diagnosis[] {
  const { end, turns } = trial.summary;
  if (turns.length === 0 || turns[0]?.cause === "launch") {
    const fix = "correct its command, or list what it must read under readable";
    return [faulty("launch", end?.message ?? "", fix)];
  }
  const launch = sound("launch", `version ${version}`);
  const gateway = gatewayFinding(trial);
  if (!gateway.ok) return [launch, gateway];
  const rest = [historyFinding, toolsFinding, bookkeepingFinding, scriptFinding];
  return [launch, gateway, ...rest.flatMap((find) => find(trial) ?? [])];
}

function toolsOffered({ start }: SessionSummary): string[] {
  if (!start) return [];
  const path = join(start.dir, EVIDENCE_CASSETTE);
  const { exchanges } = parseCassette(readFileSync(path, "utf8"), path);
  return [...new Set(exchanges.flatMap(({ request }) => request.tools.map(({ name }) => name)))];
}

export async function examineAgent(
  options: TrialOptions,
  hooks: Omit<RunHooks, "onEvent">,
): Promise<Diagnosis[]> {
  const planned = await planTrial(TRIAL, options);
  let offered: string[] = [];
  const { summaries } = await tryRun(planned, hooks, (state) => {
    offered = state.summaries.flatMap(toolsOffered);
  });
  hooks.signal.throwIfAborted();
  const [summary = emptySummary()] = summaries;
  return Object.values(planned.inputs.agents)
    .slice(0, 1)
    .flatMap((install) => {
      const driver = agentCatalog.driverFor(install);
      const saysItForgets = asObject(install.settings?.file).keepsHistory === false;
      return findingsOf({ summary, driver, offered, saysItForgets }, install.version);
    });
}
