// Which sessions of two runs are compared with each other, and what may make that unfair.
import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import type { Report, SessionReport } from "../model/schema.ts";
import { isTrial, repeatsOf } from "../model/sessions.ts";
import { counted, groupName } from "../model/wording.ts";
import type { Sides } from "../statistics/exact-test.ts";
import { NOTABLE_GAP } from "./decide.ts";

export type Repeats = Group<SessionReport>;

export interface Pair extends Sides<Repeats> {
  /** How many repeats each side had, with those that were partly replayed, and how many are counted apart. */
  counts: Sides<{ apart: number; of: number }>;
}

export interface Pairing {
  pairs: Pair[];
  onlyBase: Repeats[];
  onlyNext: Repeats[];
}

/** What a pair must share beside its suite and its source of replies, the closest match first. */
const LIKENESSES: readonly ("agent" | "model")[][] = [["agent", "model"], ["agent"], ["model"], []];

function countApart(repeats: Repeats, { sessions }: Report): Pair["counts"]["base"] {
  const isRepeat = (other: SessionReport): boolean =>
    (["suite", "agent", "model"] as const).every((field) => other[field] === repeats[0][field]);
  const mixed = sessions.filter((one) => one.source === "mixed" && isRepeat(one)).length;
  const untried = repeats.filter((one) => !isTrial(one)).length;
  return { apart: untried + mixed, of: repeats.length + mixed };
}

/** Pairs by suite. Agents or models may differ, as long as only one pairing is possible. */
export function pairUp(base: Report, next: Report): Pairing {
  const comparable = ({ sessions }: Report): Set<Repeats> =>
    new Set(repeatsOf(sessions.filter(({ source }) => source !== "mixed")));
  const left = comparable(base);
  const right = comparable(next);
  const pairs: Pair[] = [];
  for (const likeness of LIKENESSES) {
    for (const repeats of left) {
      const isAlike = ([other]: Repeats): boolean =>
        (["suite", "source", ...likeness] as const).every(
          (field) => other[field] === repeats[0][field],
        );
      const [partner, ...others] = [...right].filter(isAlike);
      if (!partner || others.length > 0 || [...left].filter(isAlike).length > 1) continue;
      const counts = { base: countApart(repeats, base), next: countApart(partner, next) };
      pairs.push({ base: repeats, next: partner, counts });
      left.delete(repeats);
      right.delete(partner);
    }
  }
  return { pairs, onlyBase: [...left], onlyNext: [...right] };
}

export const nameOf = ([first]: Repeats): string => groupName(first);

const riseInApart = ({ counts: { base, next } }: Pair): number =>
  next.apart / next.of - base.apart / base.of;

/** Sessions are not counted apart at random: long or hard ones meet more faults. */
export const isThinned = (pair: Pair): boolean => Math.abs(riseInApart(pair)) >= NOTABLE_GAP;

export const hasLostResults = (pair: Pair): boolean => riseInApart(pair) >= NOTABLE_GAP;

export const isEdited = ({ base, next }: Pair): boolean =>
  base[0].suiteDigest !== next[0].suiteDigest;

function describeThinning(pair: Pair): string {
  const { base, next } = pair.counts;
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
    ...pairs
      .filter((pair) => pair.base[0].stepChats !== pair.next[0].stepChats && !isEdited(pair))
      .map(() => "The steps of a task shared one conversation in one run, and not in the other."),
    ...(base.runId === next.runId && base.sessions[0]?.id === next.sessions[0]?.id
      ? ["Both sides are the same run."]
      : []),
    ...[base, next]
      .filter(({ comparison }) => comparison?.skipped)
      .map(
        ({ runId }) =>
          `Run ${runId} stopped when its own comparison was decided, so its rates may be extreme.`,
      ),
    ...leftOut("base", base, onlyBase),
    ...leftOut("new", next, onlyNext),
    ...pairs.filter(isThinned).map(describeThinning),
  ]);
}
