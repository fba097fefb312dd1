/** How runs stand, as `status` prints it and `view` shows it. */
import { InputError } from "@dhelix-e2e/base";
import { runVerdict, subjectOf, worstOf } from "@dhelix-e2e/core";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { type RunReader, tally, verdictOf } from "@dhelix-e2e/daemon/read/reader";

/** Its `row` is what `status --json` prints of a run. */
export async function statusOf(reader: RunReader) {
  const { manifest, placement } = reader;
  const { phase, note, sessions } = await reader.standing();
  const { counts, text } = tally(sessions);
  const worst = worstOf(sessions.map((session) => verdictOf(session) ?? "unfinished"));
  // Only the event logs tell a known failure from another, and they are slow to read.
  const mayBeKnown = worst === "failed" && manifest.sessions.some((plan) => plan.mayFail);
  const row = {
    id: manifest.id,
    label: manifest.label ?? null,
    createdAt: manifest.createdAt,
    state: phase,
    verdict: mayBeKnown ? runVerdict(await reader.state()) : worst,
    queue: placement?.queue ?? null,
    ...subjectOf(manifest),
    counts,
    note: note ?? sessions.find(({ reason }) => reason)?.reason ?? null,
  };
  return { row, sessions, note, tally: text };
}

/** One damaged run must not hide the others, so it is only named among the `problems`. */
export async function listRuns<Listed>(
  runs: RunDirectory,
  ids: readonly string[],
  describe: (reader: RunReader) => Promise<Listed>,
): Promise<{ listed: Listed[]; problems: string[] }> {
  const listed: Listed[] = [];
  const problems: string[] = [];
  for (const id of ids) {
    try {
      listed.push(await describe(await runs.reader(id)));
    } catch (error) {
      if (error?.constructor !== InputError) throw error;
      problems.push((error as InputError).message);
    }
  }
  return { listed, problems };
}
