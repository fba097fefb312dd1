import { type Group, groupBy, knownMean, unique } from "@dhelix-e2e/base";
import { STANDINGS } from "../model/constants.ts";
import { meanReward } from "../model/rewards.ts";
import type { GroupStatistics, SessionReport } from "../model/schema.ts";
import {
  firstFailingTurn,
  hasPassed,
  isTrial,
  setupOf,
  tallyChecks,
  tokensOf,
} from "../model/sessions.ts";
import { passAllK, passAnyK, wilson } from "./proportions.ts";

const USUAL_KS = [1, 2, 3, 5, 10];

function firstFailures(trials: readonly SessionReport[]): GroupStatistics["firstFailures"] {
  const turns = trials.filter((session) => !hasPassed(session)).map(firstFailingTurn);
  return groupBy(turns, (turn) => turn)
    .map((same) => ({ turn: same[0], sessions: same.length }))
    .sort((a, b) => b.sessions - a.sessions);
}

/** The figures of one suite's repeats. Rates are estimates of a model's skill, so only live replies get them. */
export function groupStatistics(sessions: Group<SessionReport>): GroupStatistics {
  const [first] = sessions;
  const trials = sessions.filter(isTrial);
  const tally = { passed: trials.filter(hasPassed).length, trials: trials.length };
  // Where a check cannot run, a session can fail but not pass, and every rate would be 0%.
  const couldPass = tally.passed > 0 || !sessions.some(({ verdict }) => verdict === "unverified");
  const isRated = first.source === "live" && trials.length > 0 && couldPass;
  const ks = isRated ? unique([...USUAL_KS, trials.length]).filter((k) => k <= trials.length) : [];
  const counts = STANDINGS.map((standing) => [
    standing,
    sessions.filter(({ verdict }) => verdict === standing).length,
  ]);
  return {
    suite: first.suite,
    ...setupOf(first),
    counts: Object.fromEntries(counts),
    trials: trials.length,
    passRate: isRated ? wilson(tally) : null,
    passK: ks.map((k) => ({ k, any: passAnyK(tally, k), all: passAllK(tally, k) })),
    reward: meanReward(sessions) ?? undefined,
    flakyChecks: tallyChecks(trials).filter(({ passed, of }) => passed > 0 && passed < of),
    firstFailures: firstFailures(trials),
    mean: {
      tokens: knownMean(trials.map(({ usage }) => tokensOf(usage))),
      costUsd: knownMean(trials.map(({ usage }) => usage.costUsd)),
      // Replaying its journal makes a resumed session look quick.
      durationMs: knownMean(
        trials.filter(({ resumed }) => !resumed).map(({ usage }) => usage.durationMs),
      ),
    },
  };
}
