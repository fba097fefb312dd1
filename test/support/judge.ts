import { CRITERIA } from "../../packages/core/src/domain/judgement.ts";
import { say } from "./model.ts";

/** A judge's answer that gives every criterion this rating. */
export function ratings(rating: number) {
  const entry = { rating, reason: "It is plain.", cites: ["turn 0"] };
  return say(JSON.stringify(Object.fromEntries(Object.keys(CRITERIA).map((id) => [id, entry]))));
}
