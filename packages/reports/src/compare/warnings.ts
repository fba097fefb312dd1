import { groupBy, unique } from "@dhelix-e2e/base";
import type { Report } from "../model/schema.ts";
import { isTrial } from "../model/sessions.ts";
import { counted, describeSetup } from "../model/wording.ts";
import { NOTABLE_GAP } from "./decide.ts";
import type { Pair, Pairing, Repeats } from "./pairs.ts";

export const nameOf = ([first]: Repeats): string => `${first.suite} (${describeSetup(first)})`;

function apartOn(side: "base" | "next", pair: Pair): { apart: number; of: number } {
  const mixed = pair.mixed[side];
  const repeats = pair[side];
  return {
    apart: repeats.filter((one) => !isTrial(one)).length + mixed,
    of: repeats.length + mixed,
  };
}

function riseInApart(pair: Pair): number {
  const base = apartOn("base", pair);
  const next = apartOn("next", pair);
  return next.apart / next.of - base.apart / base.of;
}

/** Sessions are not counted apart at random: long or hard ones meet more faults. */
export const isThinned = (pair: Pair): boolean => Math.abs(riseInApart(pair)) >= NOTABLE_GAP;

export const hasLostResults = (pair: Pair): boolean => riseInApart(pair) >= NOTABLE_GAP;

export const isEdited = ({ base, next }: Pair): boolean =>
  base[0].suiteDigest !== next[0].suiteDigest;

function describeThinning(pair: Pair): string {
  const base = apartOn("base", pair);
  const next = apartOn("next", pair);
  const counts = `${base.apart} of ${base.of} to ${next.apart} of ${next.of}`;
  return `In ${nameOf(pair.next)}, the sessions counted apart went from ${counts}. Run errored ones again with \`dhelix-e2e resume RUN --errored\`.`;
}

function leftOut(side: string, { sessions }: Report, unpaired: readonly Repeats[]): string[] {
  const apart = sessions.filter((session) => !isTrial(session) || session.source === "mixed");
  const reasons = groupBy(apart, (session) => (isTrial(session) ? "" : session.verdict)).map(
    (same) =>
      counted(same.length, `${isTrial(same[0]) ? "partly replayed" : same[0].verdict} session`),
  );
  return [
    ...unpaired.map(
      (repeats) => `${nameOf(repeats)} is only in the ${side} run, and was not compared.`,
    ),
    ...(apart.length > 0 ? [`Left out of the ${side} run: ${reasons.join(", ")}.`] : []),
  ];
}

/** What could mislead the reader of a comparison. */
export function warningsOf(base: Report, next: Report, pairing: Pairing): string[] {
  const { pairs, onlyBase, onlyNext } = pairing;
  const moved = pairs.filter((pair) => pair.base[0].image !== pair.next[0].image);
  return unique([
    ...moved.map(
      ({ base: [before], next: [after] }) =>
        `The image of ${before.suite} differs between the runs: ${before.image ?? "none"}, then ${after.image ?? "none"}. A change may come from that.`,
    ),
    ...pairs
      .filter(isEdited)
      .map(
        ({ base: [{ suite }] }) =>
          `The suite ${suite} differs between the runs, in its prompts, checks, limits or starting files. A change may come from that.`,
      ),
    ...(base.runId === next.runId ? ["Both sides are the same run."] : []),
    ...leftOut("base", base, onlyBase),
    ...leftOut("new", next, onlyNext),
    ...pairs.filter(isThinned).map(describeThinning),
  ]);
}
