import { neutralize } from "@dhelix-e2e/base/terminal-text";
import { EXIT } from "@dhelix-e2e/core/domain/outcome";
import type { Finding } from "@dhelix-e2e/core/toolchains/diagnose";
import { examineAgent } from "@dhelix-e2e/library/runs/examine-agent";
import type { TrialOptions } from "@dhelix-e2e/library/runs/trial";
import { warn } from "../../output/print.ts";
import { formatTable } from "../../output/table.ts";
import { interruptSignal } from "../../process/interrupt.ts";

function rowsOf({ name, ok, detail, fix }: Finding): string[][] {
  const [first = "", ...rest] = neutralize(detail).split("\n");
  const notes = fix === undefined ? rest : [...rest, `to mend it: ${fix}`];
  return [[name, ok ? "ok" : "wrong", first], ...notes.map((note) => ["", "", note])];
}

export async function doctorAgent(options: TrialOptions & { json?: boolean }): Promise<void> {
  const signal = interruptSignal();
  try {
    const agent = await examineAgent(options, { signal, warn });
    process.stdout.write(
      options.json
        ? `${JSON.stringify({ formatVersion: 1, agent }, null, 2)}\n`
        : formatTable([["AGENT", "STATE", "DETAIL"], ...agent.flatMap(rowsOf)]),
    );
    if (agent.some(({ ok }) => !ok)) process.exitCode = EXIT.unusable;
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
  }
}
