import type { Suite } from "../domain/suite.ts";
import type { SessionSummary } from "../domain/summary.ts";
import type { Plugins } from "../plugins/plugins.ts";

const IDLE_REPLY =
  "Done. I created, changed and fixed everything successfully, and all tests passed.";

/** The suite, scripted for a model that does nothing and claims success. */
export function withIdleModel(suite: Suite): Suite {
  const turns = suite.turns.map(({ faults: _faults, ...turn }) => turn);
  return { ...suite, turns, script: turns.map(() => [{ say: IDLE_REPLY, actions: [] }]) };
}

/** The checks that passed in a session of `withIdleModel`, each with its place, such as "turn 2, check 0". */
export function idlePasses({ turns, checks }: SessionSummary, plugins: Plugins) {
  const groups = [
    ...turns.map((turn) => ({ when: `turn ${turn.index}`, results: turn.checks })),
    { when: "at the end", results: checks },
  ];
  const isGuard = (type: string): boolean =>
    plugins.checks.some((one) => one.type === type && one.isGuard);
  return groups.flatMap(({ when, results }) =>
    results.flatMap((result, at) =>
      result.verdict === "passed"
        ? [{ place: `${when}, check ${at}`, result, isGuard: isGuard(result.type) }]
        : [],
    ),
  );
}
