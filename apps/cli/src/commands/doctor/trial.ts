import { InputError } from "@dhelix-e2e/base/errors";
import { neutralize } from "@dhelix-e2e/base/terminal-text";
import { EXIT } from "@dhelix-e2e/core/domain/outcome";
import type { Diagnosis } from "@dhelix-e2e/core/toolchains/diagnose";
import { examineAgent } from "@dhelix-e2e/library/runs/examine-agent";
import { examineRoutes } from "@dhelix-e2e/library/runs/examine-routes";
import { toProjectRequest } from "../../flags/project.ts";
import { type SelectionFlags, toRequest } from "../../flags/selection.ts";
import { formatTable, warn } from "../../output/print.ts";
import { interruptSignal } from "../../process/interrupt.ts";

type TrialFlags = SelectionFlags & { json?: boolean };

function rowsOf({ name, ok, detail, fix }: Diagnosis): string[][] {
  const [first = "", ...rest] = neutralize(detail).split("\n");
  const notes = fix === undefined ? rest : [...rest, `to mend it: ${fix}`];
  return [[name, ok ? "ok" : "wrong", first], ...notes.map((note) => ["", "", note])];
}

async function printTrial(
  subject: "agent" | "route",
  { json }: TrialFlags,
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
  return printTrial("agent", flags, (signal) =>
    examineAgent({ agent, agentPath, sandbox }, { signal, warn }),
  );
}

export function doctorRoutes(flags: TrialFlags): Promise<void> {
  const request = toProjectRequest(flags);
  return printTrial("route", flags, (signal) => examineRoutes(request, { signal, warn }));
}
