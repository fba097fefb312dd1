import { wasCutShort } from "../../domain/user-actions.ts";
import { defineCheck, failed, passed, unverified } from "../kit/check.ts";

/** A script answers correctly even for an agent that forgot everything, so this looks at the wire. */
export const historyIntact = defineCheck({
  type: "history_intact",
  fields: {},
  metric: "context_retention",
  run(_spec, { scope, turns, agent }) {
    if (agent?.direct) {
      return unverified("the agent bypasses the gateway, so what it sent the model is unknown");
    }
    const later = scope.filter(({ index }) => index > 0);
    if (later.length === 0) {
      return failed("there is no turn with an earlier conversation to remember");
    }
    for (const { index, promptsSent } of later) {
      const lost = Array.from({ length: index + 1 }, (_, turn) => turn).filter(
        (turn) => !promptsSent.includes(turn) && !wasCutShort(turns[turn]),
      );
      if (lost.length > 0) {
        return failed(
          `in turn ${index}, the model was not sent the prompt of turn ${lost.join(", ")}`,
        );
      }
    }
    return passed("the model was sent every earlier prompt");
  },
});
