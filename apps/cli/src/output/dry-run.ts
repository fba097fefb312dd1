import type { FrozenRun } from "@dhelix-e2e/core/domain/manifest";
import { formatTable } from "./table.ts";

/** Prints the sessions that a run would have, with repeats folded into one row. */
export function printDryRun({ manifest, inputs }: FrozenRun, asJson = false): void {
  const { sessions, settings } = manifest;
  if (asJson) {
    process.stdout.write(
      `${JSON.stringify({ dryRun: true, sessions, budget: settings.budget }, null, 2)}\n`,
    );
    return;
  }
  const firsts = sessions.filter(({ repeat }) => repeat === 0);
  const rows = firsts.map(({ suite, agent, model, mode, cassette }) => {
    const upstream = mode === "live" ? inputs.upstreams[model] : undefined;
    const replies = upstream?.url ?? inputs.cassettes[cassette ?? ""]?.label ?? "script";
    return [
      suite,
      agent,
      model,
      `${sessions.length / firsts.length}`,
      replies,
      upstream?.keyName ?? "none",
    ];
  });
  const limits = Object.entries(settings.budget ?? {}).flatMap(([name, limit]) =>
    limit === undefined ? [] : `${name} ${limit}`,
  );
  process.stdout.write(
    formatTable([["SUITE", "AGENT", "MODEL", "REPEATS", "REPLIES FROM", "KEY"], ...rows]),
  );
  process.stdout.write(
    `\nSessions: ${sessions.length}, ${settings.concurrency} at a time. Budget: ${limits.join(", ") || "none"}. Nothing was started.\n`,
  );
}
