import { type Group, groupBy, knownMean } from "@dhelix-e2e/base";
import type { SessionReport, UsageReport } from "../model/schema.ts";
import { setupOf, tokensOf } from "../model/sessions.ts";
import { describeSetup } from "../model/wording.ts";
import { hiddenShares } from "./hidden-tests.ts";

export type Measure = "tokens" | "cost" | "time";

/** What a suite's turns took on average, with one series for each agent and source of replies. */
export interface TurnSeries {
  suite: string;
  turns: string[];
  series: ({ label: string; hiddenTests: (number | null)[] } & Record<
    Measure,
    (number | null)[]
  >)[];
}

export function turnSeries(ofSuite: Group<SessionReport>): TurnSeries {
  const longest = ofSuite.reduce((best, session) =>
    session.turns.length > best.turns.length ? session : best,
  );
  const series = groupBy(ofSuite, setupOf).map((sessions) => {
    const means = (pick: (usage: UsageReport) => number | null): (number | null)[] =>
      longest.turns.map((_, at) => {
        const ended = sessions
          .flatMap(({ turns }) => turns[at] ?? [])
          .filter(({ status }) => status !== "running");
        return knownMean(ended.map(({ usage }) => pick(usage)));
      });
    return {
      label: describeSetup(sessions[0]),
      hiddenTests: hiddenShares(sessions),
      tokens: means(tokensOf),
      cost: means(({ costUsd }) => costUsd),
      time: means(({ durationMs }) => durationMs),
    };
  });
  return { suite: longest.suite, turns: longest.turns.map(({ name }) => name), series };
}
