import type { Group } from "@dhelix-e2e/base/lists";
import type { Report, SessionReport } from "../model/schema.ts";
import { repeatsOf } from "../model/sessions.ts";

export type Repeats = Group<SessionReport>;

export interface Pair {
  base: Repeats;
  next: Repeats;
}

export interface Pairing {
  pairs: Pair[];
  onlyBase: Repeats[];
  onlyNext: Repeats[];
}

/** What a pair must share beside its suite and its source of replies, the closest match first. */
const LIKENESSES: readonly ("agent" | "model")[][] = [["agent", "model"], ["agent"], ["model"], []];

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
      pairs.push({ base: repeats, next: partner });
      left.delete(repeats);
      right.delete(partner);
    }
  }
  return { pairs, onlyBase: [...left], onlyNext: [...right] };
}
