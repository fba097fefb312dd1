import { groupBy, unique } from "@dhelix-e2e/base/lists";
import type { SessionReport } from "../model/schema.ts";
import { checksOf, hasPassed, isTrial } from "../model/sessions.ts";
import type { Contest } from "./decide.ts";
import type { Pair } from "./pairs.ts";
import { type Trial, trialsOf } from "./scores.ts";
import { isEdited, isThinned } from "./warnings.ts";

const checksPassed = (session: SessionReport): number => checksOf(session).filter(hasPassed).length;
const byVerdictAlone = ({ passed }: Trial): Trial => ({ passed, held: Number(passed) });

/** What there is to decide about one suite. */
export function contestOf(pair: Pair): Contest {
  const base = pair.base.filter(isTrial);
  const next = pair.next.filter(isTrial);
  const baseSupplies = groupBy(base, ({ replies }) => replies);
  const nextSupplies = groupBy(next, ({ replies }) => replies);
  // One script or cassette that gave two results shows that the agent itself varies.
  const repeatsAgree = (resultOf: (session: SessionReport) => unknown): boolean =>
    [...baseSupplies, ...nextSupplies].every((same) => unique(same.map(resultOf)).length === 1);
  const isFixed =
    pair.base[0].source !== "live" &&
    baseSupplies.length === nextSupplies.length &&
    repeatsAgree(hasPassed);

  const trials = trialsOf(base, next);
  const checksCompare = !isEdited(pair) && (!isFixed || repeatsAgree(checksPassed));
  return {
    base: checksCompare ? trials.base : trials.base.map(byVerdictAlone),
    next: checksCompare ? trials.next : trials.next.map(byVerdictAlone),
    isFixed,
    isThinned: isThinned(pair),
    isUntestable: [...pair.base, ...pair.next].every(
      ({ verdict, source, notApplicable }) =>
        notApplicable !== undefined || (verdict === "unverified" && source !== "live"),
    ),
  };
}
