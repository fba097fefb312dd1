import type { Group } from "@dhelix-e2e/base";
import type { Report, SessionReport } from "../model/schema.ts";
import { repeatsOf } from "../model/sessions.ts";

export type Repeats = Group<SessionReport>;

export interface Pair {
  base: Repeats;
  next: Repeats;
  /** How many more repeats each side had, which were partly replayed. */
  mixed: { base: number; next: number };
}

export interface Pairing {
  pairs: Pair[];
  onlyBase: Repeats[];
  onlyNext: Repeats[];
}

/** What a pair must share beside its suite and its source of replies, the closest match first. */
const LIKENESSES: readonly ("agent" | "model")[][] = [["agent", "model"], ["agent"], ["model"], []];

function mixedLike([first]: Repeats, { sessions }: Report): number {
  const isRepeat = (other: SessionReport): boolean =>
    (["suite", "agent", "model"] as const).every((field) => other[field] === first[field]);
  return sessions.filter((session) => session.source === "mixed" && isRepeat(session)).length;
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
      const mixed = { base: mixedLike(repeats, base), next: mixedLike(partner, next) };
      pairs.push({ base: repeats, next: partner, mixed });
      left.delete(repeats);
      right.delete(partner);
    }
  }
  return { pairs, onlyBase: [...left], onlyNext: [...right] };
}
