/** How runs stand, as `status` prints it and `view` shows it. */
import { join } from "node:path";
import { InputError, orNothing, stateHome, writeAtomically } from "@dhelix-e2e/base";
import { comparesVersions, runVerdict, type Standing, subjectOf, worstOf } from "@dhelix-e2e/core";
import { RunStore, readRunFile } from "@dhelix-e2e/core/run";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { type RunReader, tally, verdictOf } from "@dhelix-e2e/daemon/read/reader";

interface Compared {
  verdict: Standing;
  headline?: string;
}

/** It takes every log of the run to work it out, so it is noted beside them, with the `tally` that it holds for. */
async function comparisonOf(reader: RunReader, phase: string, tally: string): Promise<Compared> {
  if (phase !== "finished") return { verdict: "unfinished" };
  const store = new RunStore(stateHome());
  const { id } = reader.manifest;
  const path = join(store.runDir(id), "answer.json");
  const noted = orNothing(() => readRunFile<Compared & { formatVersion: 1; tally: string }>(path));
  if (noted?.tally === tally) return noted;
  const { outcomeOfRun } = await import("@dhelix-e2e/reports");
  const { verdict, headline } = outcomeOfRun(await reader.state());
  const text = JSON.stringify({ formatVersion: 1, tally, verdict, headline });
  if (store.has(id)) orNothing(() => writeAtomically(path, text));
  return { verdict, headline };
}

/** Its `row` is what `status --json` prints of a run. */
export async function statusOf(reader: RunReader) {
  const { manifest, placement } = reader;
  const { phase, note, sessions } = await reader.standing();
  const { counts, text } = tally(sessions);
  const worst = worstOf(sessions.map((session) => verdictOf(session) ?? "unfinished"));
  // Only the event logs tell a known failure from another, and they are slow to read.
  const mayBeKnown = worst === "failed" && manifest.sessions.some((plan) => plan.mayFail);
  const compared = comparesVersions(manifest) ? await comparisonOf(reader, phase, text) : undefined;
  const row = {
    id: manifest.id,
    label: manifest.label ?? null,
    createdAt: manifest.createdAt,
    state: phase,
    verdict: compared?.verdict ?? (mayBeKnown ? runVerdict(await reader.state()) : worst),
    answer: compared?.headline ?? null,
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
