// What the sessions of Harbor tasks scored. The HTML viewer shares this file, so it needs no Node API.
import { type Group, groupBy, knownMean } from "@dhelix-e2e/base";
import type { RewardReport, SessionReport } from "./schema.ts";
import { setupOf } from "./sessions.ts";

export const tasksOf = (sessions: readonly SessionReport[]): SessionReport[] =>
  sessions.filter(({ kind }) => kind === "harbor");

export const meanReward = (sessions: readonly SessionReport[]): number | null =>
  knownMean(sessions.flatMap(({ reward }) => reward ?? []));

/** Of a task that has no reward in any of these sessions. */
export function whyLeftOut(repeats: Group<SessionReport>): RewardReport["leftOut"][number] {
  const { suite, leftOut, verdict, notApplicable, message } =
    repeats.find((one) => one.leftOut) ?? repeats[0];
  return { task: suite, reason: leftOut ?? verdict, message: notApplicable ?? message };
}

/** Each task counts once, however many of its repeats have a reward. */
export function rewardReports(sessions: readonly SessionReport[]): RewardReport[] {
  return groupBy(tasksOf(sessions), setupOf).map((alike) => {
    const tasks = groupBy(alike, ({ suite }) => suite);
    const scored = tasks.filter((repeats) => meanReward(repeats) !== null);
    return {
      ...setupOf(alike[0]),
      mean: knownMean(scored.map(meanReward)),
      tasks: scored.length,
      leftOut: tasks.filter((repeats) => meanReward(repeats) === null).map(whyLeftOut),
      unscoredSessions: scored.flat().filter(({ reward }) => reward === undefined).length,
    };
  });
}
