// Figures for each turn of a suite. The viewer shares this file.
import { asNumber, type Group, groupBy, knownMean } from "@dhelix-e2e/base";
import type { CheckReport, Report, SessionReport, UsageReport } from "../model/schema.ts";
import { repeatsOf, setupOf, tokensOf } from "../model/sessions.ts";
import { describeSetup } from "../model/wording.ts";
import { setupColumn, type Table, tableOf } from "./table.ts";

/** The share of hidden tests that hold, which gives a session a score although it failed. */
function shareIn(checks: readonly CheckReport[]): number | undefined {
  const { data } = checks.findLast(({ type }) => type === "hidden_tests") ?? {};
  return asNumber(data?.of) > 0 ? asNumber(data?.held) / asNumber(data?.of) : undefined;
}

/** For each turn, the mean over the sessions that had hidden tests after it; null if none had. */
function hiddenShares(sessions: readonly SessionReport[]): (number | null)[] {
  const length = Math.max(0, ...sessions.map(({ totalTurns }) => totalTurns));
  return Array.from({ length }, (_, at) =>
    knownMean(sessions.flatMap(({ turns }) => shareIn(turns[at]?.checks ?? []) ?? [])),
  );
}

/** Rounded down, so that a miss never reads as 100%. */
export const formatShare = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

const BARS = "▁▂▃▄▅▆▇█";

const barOf = (share: number | null): string =>
  share === null ? "·" : (BARS[Math.floor(share * (BARS.length - 1))] ?? "");

export function hiddenTestTable({ sessions }: Report): Table {
  const setup = setupColumn(sessions);
  const rows = repeatsOf(sessions).flatMap((repeats) => {
    const shares = hiddenShares(repeats);
    const latest = shares.findLastIndex((share) => share !== null);
    if (latest < 0) return [];
    return {
      Suite: repeats[0].suite,
      ...setup(repeats[0]),
      "After each turn": shares.map(barOf).join(""),
      Lowest: { figure: formatShare(Math.min(...shares.flatMap((share) => share ?? []))) },
      Latest: `${formatShare(shares[latest] ?? 0)} after turn ${latest}`,
    };
  });
  return tableOf("Hidden tests that hold", rows);
}

export type Measure = "tokens" | "cost" | "time";
export type TurnSeries = ReturnType<typeof turnSeries>;

/** What a suite's turns took on average, with one series for each agent and source of replies. */
export function turnSeries(ofSuite: Group<SessionReport>) {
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
