/** What `resume` may change in a run, and which sessions it then runs. */
import { defined, groupBy, InputError } from "@dhelix-e2e/base";
import type { Verdict } from "./events.ts";
import { MAX_SESSIONS, type RunManifest, type SessionPlan, sessionId } from "./manifest.ts";
import { decimal, RUN_OPTIONS } from "./run-options.ts";
import type { Budget } from "./spend.ts";

export interface ResumeChanges {
  /** Also runs the errored sessions again. */
  errored?: boolean;
  /** Adds repeats up to this many. */
  repeat?: number;
  /** Each limit that is given replaces the run's own. */
  budget?: Budget;
}

/** A cancelled session was never judged, and an errored one had no fair try. A failed one is never tried again. */
export function isResult(verdict: Verdict | undefined, { errored }: ResumeChanges = {}): boolean {
  return verdict !== undefined && verdict !== "cancelled" && !(errored && verdict === "errored");
}

/** Takes `m.json` and `m~2.json`. */
const CASSETTE_ENDING = /(~\d+)?\.json$/;

function repeated(first: SessionPlan, repeat: number, number: number): SessionPlan {
  const pathFor = (path: string | undefined): string | undefined =>
    path?.replace(CASSETTE_ENDING, `~${repeat + 1}.json`);
  return {
    ...first,
    id: sessionId(number, first.suite, first.agent),
    repeat,
    recordTo: pathFor(first.recordTo),
    judge: first.judge && { ...first.judge, recordTo: pathFor(first.judge.recordTo) },
  };
}

function withRepeats({ id, sessions }: RunManifest, repeats: number): SessionPlan[] {
  const groups = groupBy(sessions, ({ suite, agent, model }) => [suite, agent, model]);
  const present = Math.max(...sessions.map(({ repeat }) => repeat)) + 1;
  if (repeats < present)
    throw new InputError(
      `Run ${id} already has ${present} repeats.`,
      "Give --repeat the new total.",
    );
  if (sessions.length + (repeats - present) * groups.length > MAX_SESSIONS) {
    throw new InputError(`A run holds at most ${MAX_SESSIONS} sessions.`, "Lower --repeat.");
  }
  // A shard's sessions keep the numbers that they have in the whole run.
  let number = Math.max(...sessions.map((session) => Number.parseInt(session.id, 10)));
  const all = [...sessions];
  for (let repeat = present; repeat < repeats; repeat++) {
    for (const [first] of groups) all.push(repeated(first, repeat, ++number));
  }
  return all;
}

function withBudget({ settings, sessions }: RunManifest, given: Budget): Budget {
  const limitsCost = (given.sessionCost ?? given.runCost) !== undefined;
  const unpriced = sessions.find(({ mode, price }) => mode === "live" && !price);
  if (limitsCost && unpriced) {
    throw new InputError(
      `${unpriced.model} has no price in this run, so its cost cannot be limited.`,
      "Limit its tokens instead.",
    );
  }
  return { ...settings.budget, ...given };
}

function withBudgetFlags(session: SessionPlan, given: Budget): SessionPlan {
  let { reproduce } = session;
  for (const [name, limit] of Object.entries(given)) {
    const [flag] = RUN_OPTIONS[name as keyof Budget].flag.split(" ");
    const without = reproduce.replace(new RegExp(` ${flag} [\\d.]+(?= |$)`, "g"), "");
    reproduce = `${without} ${flag} ${decimal(limit)}`;
  }
  return { ...session, reproduce };
}

/** The very same manifest if nothing changes. Throws InputError. */
export function amendManifest(manifest: RunManifest, changes: ResumeChanges): RunManifest {
  const { repeat } = changes;
  const budget = defined(changes.budget);
  if (repeat === undefined && Object.keys(budget).length === 0) return manifest;
  if (repeat !== undefined && manifest.skipped && !changes.errored) {
    throw new InputError(
      `The comparison of run ${manifest.id} is decided, and more repeats would be skipped.`,
      "Begin a new run.",
    );
  }
  const sessions = repeat === undefined ? manifest.sessions : withRepeats(manifest, repeat);
  return {
    ...manifest,
    revision: (manifest.revision ?? 0) + 1,
    settings: { ...manifest.settings, budget: withBudget(manifest, budget) },
    sessions: sessions.map((session) => withBudgetFlags(session, budget)),
  };
}
