import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy, InputError, messageOf, shipped, writeAtomically } from "@dhelix-e2e/base";
import {
  type Cassette,
  parseCassette,
  readCassette,
  serializeCassette,
} from "@dhelix-e2e/fixtures/cassette";
import { acceptRequests } from "@dhelix-e2e/fixtures/replay";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import type { AgentCatalog } from "../domain/agent.ts";
import { type FrozenRun, type SessionPlan, sessionSpec } from "../domain/manifest.ts";
import { emptySummary, type SessionSummary } from "../domain/summary.ts";
import { EVIDENCE_CASSETTE } from "../session/evidence/recorder.ts";
import { replayRules } from "../session/replies/replay.ts";

interface AcceptResult {
  /** The cassette, as the user knows it. */
  label: string;
  outcome: "accepted" | "unchanged" | "refused";
  /** Why it is unchanged or was refused, or what was accepted. */
  message: string;
}

interface AcceptOptions {
  catalog: AgentCatalog;
  cwd: string;
  /** Also takes a replay that kept to its cassette but failed, as that of a failed session does. */
  force?: boolean;
  /** Picks among the run's sessions. */
  isWanted(session: SessionPlan): boolean;
}

interface Replay {
  plan: SessionPlan;
  summary: SessionSummary;
}

type Outcome = Omit<AcceptResult, "label">;

const unchanged = (message: string): Outcome => ({ outcome: "unchanged", message });
const refused = (message: string): Outcome => ({ outcome: "refused", message });

/** The conversation alone, without the note of when it was accepted. */
const contentOf = (cassette: Cassette): string =>
  serializeCassette({ ...cassette, origin: { ...cassette.origin, accepted: undefined } });

function whyUnfit({ plan, summary }: Replay, force: boolean): string | undefined {
  const { end, wentLive } = summary;
  if (!end) return `${plan.id} has not ended.`;
  if (wentLive) return `${plan.id} went live. \`cassette save\` files such a session.`;
  if (end.verdict === "passed" || (force && end.verdict === "failed")) return undefined;
  if (end.verdict === "failed")
    return `${plan.id} failed. If it also failed when it was recorded, add --force.`;
  if (end.verdict !== "diverged") return `${plan.id} has the verdict ${end.verdict}.`;
  return `${plan.id} diverged. If only strictness stopped it, replay with --strict-on none. Otherwise record it again.`;
}

function accept(
  run: FrozenRun,
  { plan, summary }: Replay,
  { cwd, catalog }: AcceptOptions,
): Outcome {
  const spec = sessionSpec(run, plan);
  const path = plan.cassette ?? "";
  if (summary.drift.length === 0) return unchanged("It had no drift.");
  if (isWithin(shipped("recordings"), path) && !isWithin(shipped(), cwd)) {
    return refused("It ships with dhelix-e2e. Record one of your own with --record.");
  }
  const evidence = join(summary.start?.dir ?? "", EVIDENCE_CASSETTE);
  if (!existsSync(evidence))
    return refused(`The evidence of ${plan.id} is not here. It ran on ${summary.start?.host}.`);
  if (!existsSync(path)) return refused(`It is no longer at ${path}.`);

  const recorded = parseCassette(spec.cassette?.text ?? "", path);
  const { dialect } = catalog.driverFor(spec.agent);
  const { volatile = [] } = replayRules(spec);
  const accepted = acceptRequests(recorded, readCassette(evidence), volatile, dialect);
  const onDisk = contentOf(readCassette(path));
  if (onDisk === contentOf(accepted)) return unchanged("It already holds these requests.");
  if (onDisk !== contentOf(recorded))
    return refused("It has changed since this run read it. Replay it again.");

  const note = { agentVersion: plan.agentVersion, acceptedAt: new Date().toISOString() };
  const text = serializeCassette({ ...accepted, origin: { ...accepted.origin, accepted: note } });
  try {
    writeAtomically(path, text, { durable: true });
  } catch (error) {
    return refused(`It cannot be written: ${messageOf(error)}`);
  }
  return {
    outcome: "accepted",
    message: `Recorded with ${plan.agent} ${recorded.origin.agentVersion}, it now holds the requests of ${plan.agentVersion}.`,
  };
}

/** Makes a replay's requests the recorded ones, in the cassettes that it read. Throws InputError. */
export function acceptRun(
  run: FrozenRun,
  summaries: readonly SessionSummary[],
  options: AcceptOptions,
): AcceptResult[] {
  const { force = false, isWanted } = options;
  // Of several versions, only the last speaks for the agent.
  const older = (run.manifest.versions ?? []).slice(0, -1).map(({ agent }) => agent);
  const replays = run.manifest.sessions
    .map((plan, at) => ({ plan, summary: summaries[at] ?? emptySummary() }))
    .filter(({ plan }) => plan.cassette !== undefined && isWanted(plan))
    .filter(({ plan }) => !older.includes(plan.agent));
  if (replays.length === 0) {
    throw new InputError(
      `Run ${run.manifest.id} replayed no cassette.`,
      "Accept a run that was made with --mode replay, or file this one with `dhelix-e2e cassette save`.",
    );
  }
  // Repeats may share a cassette, and then all of them must be fit.
  return groupBy(replays, ({ plan }) => plan.cassette).map((repeats) => {
    const label = run.inputs.cassettes[repeats[0].plan.cassette ?? ""]?.label ?? "";
    const [unfit] = repeats.flatMap((replay) => whyUnfit(replay, force) ?? []);
    return { label, ...(unfit === undefined ? accept(run, repeats[0], options) : refused(unfit)) };
  });
}
