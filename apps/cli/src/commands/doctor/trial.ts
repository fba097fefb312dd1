import { isAgentFile } from "@dhelix-e2e/agents";
import { examineAgent, saveCalibration } from "@dhelix-e2e/audit";
import { InputError, neutralize } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import type { Diagnosis } from "@dhelix-e2e/core/toolchains";
import { examineRoutes } from "@dhelix-e2e/library/runs/examine-routes";
import { toProjectRequest } from "../../flags/project.ts";
import { type SelectionFlags, toRequest } from "../../flags/selection.ts";
import { formatTable, say, warn } from "../../output/print.ts";
import { interruptSignal } from "../../process/interrupt.ts";

type TrialFlags = SelectionFlags & { json?: boolean; write?: boolean };

function rowsOf({ name, ok, detail, fix }: Diagnosis): string[][] {
  const [first = "", ...rest] = neutralize(detail).split("\n");
  const notes = fix === undefined ? rest : [...rest, `to mend it: ${fix}`];
  return [[name, ok ? "ok" : "wrong", first], ...notes.map((note) => ["", "", note])];
}

export async function printTrial(
  subject: "agent" | "route",
  { json }: { json?: boolean },
  examine: (signal: AbortSignal) => Promise<Diagnosis[]>,
): Promise<void> {
  const signal = interruptSignal();
  try {
    const findings = await examine(signal);
    process.stdout.write(
      json
        ? `${JSON.stringify({ formatVersion: 1, [subject]: findings }, null, 2)}\n`
        : formatTable([[subject.toUpperCase(), "STATE", "DETAIL"], ...findings.flatMap(rowsOf)]),
    );
    if (findings.some(({ ok }) => !ok)) process.exitCode = EXIT.unusable;
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
  }
}

export function doctorAgent(flags: TrialFlags): Promise<void> {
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
  return printTrial("agent", flags, async (signal) => {
    const { findings, calibration } = await examineAgent({ agent, agentPath, sandbox }, signal);
    if (!flags.write) return findings;
    const added = calibration ? saveCalibration(agent, calibration) : [];
    say(
      added.length > 0
        ? `Added to ${agent}: ${added.join(", ")}.`
        : `Nothing was added to ${agent}.`,
    );
    return findings;
  });
}

export function doctorRoutes(flags: TrialFlags): Promise<void> {
  const request = toProjectRequest(flags);
  return printTrial("route", flags, (signal) => examineRoutes(request, { signal, warn }));
}
