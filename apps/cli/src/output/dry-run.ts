import { groupBy } from "@dhelix-e2e/base/lists";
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
  const rows = groupBy(sessions, ({ suite, agent, model }) => [suite, agent, model]).map(
    (repeats) => {
      const [{ suite, agent, model, mode, cassette }] = repeats;
      const upstream = mode === "live" ? inputs.upstreams[model] : undefined;
      const replies = upstream?.url ?? inputs.cassettes[cassette ?? ""]?.label ?? "script";
      return [suite, agent, model, `${repeats.length}`, replies, upstream?.keyName ?? "none"];
    },
  );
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
