import { ADAPTERS, isAgentFile } from "@dhelix-e2e/agents";
import { examineAgent, saveCalibration } from "@dhelix-e2e/audit";
import { InputError, messageOf, neutralize, unique } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { withFiles } from "@dhelix-e2e/core/run";
import { findSuites } from "@dhelix-e2e/core/suite";
import {
  type Diagnosis,
  diagnoseMachine,
  diagnoseStacks,
  type StackReadiness,
} from "@dhelix-e2e/core/toolchains";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { diagnoseRedis } from "@dhelix-e2e/daemon/redis/diagnose";
import { examineRoutes } from "@dhelix-e2e/library/runs/examine-routes";
import { siteOf } from "@dhelix-e2e/library/runs/open";
import { toolchainEnvironment } from "@dhelix-e2e/sandbox";
import wrapAnsi from "wrap-ansi";
import { toProjectRequest } from "../flags/project.ts";
import { type SelectionFlags, toRequest } from "../flags/selection.ts";
import { formatTable, printJson, say, warn } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";

type DoctorFlags = SelectionFlags & { stack?: string[]; json?: boolean; write?: boolean };

/** With these alone, no model is asked, so `doctor` costs nothing. */
const OFFLINE_FLAGS = ["stack", "image", "agent", "agentPath", "sandbox", "json", "write"];

async function diagnoseAgent(adapter: (typeof ADAPTERS)[number]): Promise<Diagnosis> {
  const { id: name, locate, installHint: fix } = adapter;
  try {
    const install = await locate({ env: process.env, cwd: process.cwd() });
    if (install) return { name, ok: true, detail: install.version };
    return { name, ok: false, detail: "not found", fix };
  } catch (error) {
    return { name, ok: false, detail: messageOf(error), fix };
  }
}

function diagnoseLiveModel(): Diagnosis {
  const name = "live model";
  const variable = ["OPENAI_API_KEY", "OPENAI_BASE_URL"].find((one) => process.env[one]);
  if (variable) return { name, ok: true, detail: `${variable} is set` };
  const fix = "set OPENAI_API_KEY, or OPENAI_BASE_URL for a local model";
  return { name, ok: false, detail: "no key; replay and scripted mode need none", fix };
}

function stackFindings({ id, ready, needs }: StackReadiness): Diagnosis[] {
  const names = unique(needs.map(({ name }) => name));
  if (ready) return [{ name: id, ok: true, detail: names.join(", ") }];
  const lacks = needs.filter(({ ok }) => !ok);
  return lacks.map(({ name, component, detail, fix }) => {
    const what = component ? `${name} (for ${component})` : name;
    return { name: id, ok: false, detail: `${what}: ${detail}`, fix };
  });
}

function tableOf(subject: string, findings: Diagnosis[], fault: "missing" | "wrong"): string {
  const remedy = fault === "missing" ? "to get it" : "to mend it";
  const nameWidth = Math.max(subject.length, ...findings.map(({ name }) => name.length));
  const room = (process.stdout.columns || Infinity) - nameWidth - `  ${fault}  `.length;
  const rows = findings.flatMap(({ name, ok, detail, fix }) => {
    const text = fix === undefined ? detail : `${detail}\n${remedy}: ${fix}`;
    const [first = "", ...notes] = wrapAnsi(neutralize(text), room).split("\n");
    return [[name, ok ? "ok" : fault, first], ...notes.map((note) => ["", "", note])];
  });
  return formatTable([[subject.toUpperCase(), "STATE", "DETAIL"], ...rows]);
}

async function doctorMachine(flags: DoctorFlags): Promise<void> {
  const { stack, json } = flags;
  const { image } = withFiles(toProjectRequest(flags, "agent"));
  const suites = unique(stack ?? ["all"]).flatMap((id) => findSuites(id, builtInPlugins, "stack"));
  const environment = toolchainEnvironment(process.env);
  const [programs, redis, stacks, agents] = await Promise.all([
    diagnoseMachine(environment.PATH),
    diagnoseRedis(siteOf({})),
    diagnoseStacks(suites, { environment, image }),
    stack ? [] : Promise.all(ADAPTERS.map(diagnoseAgent)),
  ]);
  const machine = [...programs, redis, diagnoseLiveModel()];
  const tables = Object.entries({ machine, stack: stacks.flatMap(stackFindings), agent: agents })
    .filter(([, findings]) => findings.length > 0)
    .map(([subject, findings]) => tableOf(subject, findings, "missing"));
  if (json) printJson({ formatVersion: 1, machine, stacks, agents });
  else process.stdout.write(tables.join("\n"));
  if (stack && stacks.some(({ ready }) => !ready)) process.exitCode = EXIT.unusable;
}

export function printTrial(subject: "agent" | "route", findings: Diagnosis[], json = false): void {
  if (json) printJson({ formatVersion: 1, [subject]: findings });
  else process.stdout.write(tableOf(subject, findings, "wrong"));
  if (findings.some(({ ok }) => !ok)) process.exitCode = EXIT.unusable;
}

async function doctorAgent(flags: DoctorFlags, signal: AbortSignal): Promise<void> {
  const { agents = [], agentPath, sandbox } = toRequest(flags);
  const [agent = "", ...others] = agents;
  if (others.length > 0) {
    throw new InputError("doctor tries one agent at a time.", "Name one with --agent.");
  }
  if (flags.write && !isAgentFile(agent)) {
    throw new InputError(
      `${agent} is not an agent file, so there is nothing to write to.`,
      "Leave out --write.",
    );
  }
  const { findings, calibration } = await examineAgent({ agent, agentPath, sandbox }, signal);
  if (flags.write) {
    const added = calibration ? saveCalibration(agent, calibration).join(", ") : "";
    say(added ? `Added to ${agent}: ${added}.` : `Nothing was added to ${agent}.`);
  }
  printTrial("agent", findings, flags.json);
}

async function doctorRoutes(flags: DoctorFlags, signal: AbortSignal): Promise<void> {
  printTrial("route", await examineRoutes(toProjectRequest(flags), { signal, warn }), flags.json);
}

export function doctor(flags: DoctorFlags): Promise<void> {
  const isLive = Object.keys(flags).some((name) => !OFFLINE_FLAGS.includes(name));
  if (flags.write && (isLive || !flags.agent)) {
    throw new InputError(
      "--write saves what is found out about one agent, with no model.",
      "Use it as in: dhelix-e2e doctor --agent FILE --write",
    );
  }
  if (isLive) return interruptibly((signal) => doctorRoutes(flags, signal));
  return flags.agent ? interruptibly((signal) => doctorAgent(flags, signal)) : doctorMachine(flags);
}
