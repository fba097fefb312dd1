// What sessions use up, and the limits that a team sets on a comparison. They are plain arithmetic, with no test for chance.
import { groupBy, InputError, knownMean, knownSum, mapValues, sum } from "@dhelix-e2e/base";
import type { Report, SessionReport } from "../model/schema.ts";
import { hasPassed, isTrial, tokensOf } from "../model/sessions.ts";
import { finePercent, formatRise, groupName } from "../model/wording.ts";
import { onEachSide, type Sides } from "../statistics/exact-test.ts";

export type Measure = "tokens" | "costUsd" | "exchanges";

/** Means for one session. A session whose figure is unknown, as after a cut stream, is left out. Null when all are. */
export type Means = Sides<number | null>;

const MEASURES: Record<Measure, (session: SessionReport) => number | null> = {
  tokens: ({ usage }) => tokensOf(usage),
  // The session's total holds the judge's cost too, which says nothing of the agent.
  costUsd: ({ turns }) => knownSum(turns.map(({ usage }) => usage.costUsd)),
  exchanges: ({ turns }) => sum(turns.map(({ exchanges }) => exchanges)),
};

export function measuresOf(trials: Sides<readonly SessionReport[]>): Record<Measure, Means> {
  return mapValues(MEASURES, (measure) =>
    onEachSide(trials, (sessions) => knownMean(sessions.flatMap((one) => measure(one) ?? []))),
  );
}

/** 0.25 for a quarter more. Null when either is unknown, or something rose from nothing. */
export function riseOf({ base, next }: Means): number | null {
  if (base === null || next === null) return null;
  if (base === 0) return next === 0 ? 0 : null;
  return next / base - 1;
}

/** Each is a share: 0.8 for 80%. */
export interface Gates {
  /** For each suite of the new run. */
  minPassRate?: number;
  /** Of the new run's sessions, those with no fair result. */
  maxApart?: number;
  /** Of the cost of one session of each suite that both runs have. */
  maxCostRise?: number;
  maxTokenRise?: number;
  maxExchangeRise?: number;
}

export interface GateResult {
  gate: keyof Gates;
  limit: number;
  /** Null when it could not be measured, which misses the gate. */
  value: number | null;
  met: boolean;
  message: string;
}

export interface Gated {
  next: Report;
  /** Of each suite that both runs have. */
  measures: readonly Record<Measure, Means>[];
}

type Reading = Pick<GateResult, "value" | "message">;

interface Gate {
  /** A `least` or `most` is of a share of the whole, which a `rise` may exceed. */
  kind: "least" | "most" | "rise";
  read(gated: Gated): Reading;
}

/** Keeps 8 in 10 from missing 80% by rounding. */
const SLACK = 1e-9;

const applicable = ({ sessions }: Report): SessionReport[] =>
  sessions.filter(({ notApplicable }) => notApplicable === undefined);

/** One that was partly replayed says nothing of the model, and is counted apart from the repeats that it belongs to. */
const isCounted = (session: SessionReport): boolean =>
  isTrial(session) && session.source !== "mixed";

function lowestPassRate({ next }: Gated): Reading {
  const suites = groupBy(applicable(next), ({ suite, agent, model }) => [suite, agent, model]);
  const readings = suites.map((repeats): Reading => {
    const name = groupName(repeats[0]);
    const trials = repeats.filter(isCounted).length;
    if (trials === 0) return { value: null, message: `${name} has no pass rate` };
    const passed = repeats.filter(isCounted).filter(hasPassed).length;
    const message = `The lowest pass rate is ${finePercent(passed, trials)}, in ${name}`;
    return { value: passed / trials, message };
  });
  const [lowest] = readings.sort((a, b) => (a.value ?? -1) - (b.value ?? -1));
  return lowest ?? { value: null, message: "No suite has a pass rate" };
}

function shareApart({ next }: Gated): Reading {
  const sessions = applicable(next);
  const apart = sessions.filter((session) => !isCounted(session)).length;
  const message = `${apart} of ${sessions.length} sessions were counted apart`;
  return { value: apart / sessions.length, message };
}

function riseGate(measure: Measure, noun: string): Gate {
  const read = ({ measures }: Gated): Reading => {
    // A suite that applies on neither side has no exchanges either, and is no gap in the figures.
    const played = measures.filter(({ exchanges }) => (exchanges.base ?? exchanges.next) !== null);
    const total = (side: keyof Means): number | null =>
      knownSum(played.map((ofSuite) => ofSuite[measure][side]));
    const value = riseOf({ base: total("base"), next: total("next") });
    const message =
      value === null
        ? `The change in ${noun} is unknown, as a run has no figure for a suite`
        : `The change in ${noun} is ${formatRise(value)}`;
    return { value, message };
  };
  return { kind: "rise", read };
}

const GATES: Record<keyof Gates, Gate> = {
  minPassRate: { kind: "least", read: lowestPassRate },
  maxApart: { kind: "most", read: shareApart },
  maxCostRise: riseGate("costUsd", "cost"),
  maxTokenRise: riseGate("tokens", "tokens"),
  maxExchangeRise: riseGate("exchanges", "exchanges"),
};

function applyGate(gate: keyof Gates, limit: number, gated: Gated): GateResult {
  const { kind, read } = GATES[gate];
  const isValid = Number.isFinite(limit) && limit >= 0 && (kind === "rise" || limit <= 1);
  if (!isValid) throw new InputError(`${gate} cannot be ${limit}.`, "Give a share: 0.8 for 80%.");
  const { value, message } = read(gated);
  const isLeast = kind === "least";
  const met = value !== null && (isLeast ? limit - value : value - limit) < SLACK;
  const allowed = `the ${isLeast ? "least" : "most"} allowed is ${Number((limit * 100).toFixed(6))}%`;
  return { gate, limit, value, met, message: `${message}; ${allowed}.` };
}

export function applyGates(gates: Gates, gated: Gated): GateResult[] {
  return (Object.keys(GATES) as (keyof Gates)[]).flatMap((gate) => {
    const limit = gates[gate];
    return limit === undefined ? [] : [applyGate(gate, limit, gated)];
  });
}
