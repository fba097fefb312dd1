import type { LostHistory } from "@dhelix-e2e/fixtures";
import type { TurnRecord } from "../../domain/summary.ts";
import { isCommand, userDid, userSteppedIn } from "../../domain/user-actions.ts";
import { BYPASSES_GATEWAY, defineCheck, failed, passed, unverified } from "../kit/check.ts";
import { firstFew } from "../kit/source-files.ts";

/** The logs of version 0.1.0 say only which prompts were sent. */
function lostIn({ index, history, promptsSent }: TurnRecord): LostHistory[] {
  if (history) return history.lost;
  return Array.from({ length: index + 1 }, (_, turn) => turn)
    .filter((turn) => !promptsSent.includes(turn))
    .map((turn) => ({ turn, what: "prompt" }));
}

/** A script answers correctly even for an agent that forgot everything, so this looks at the wire. */
export const historyIntact = defineCheck({
  type: "history_intact",
  isGuard: true,
  description:
    "Every turn sent the model the earlier prompts, replies and tool results, or a summary of them. A result may be cut or replaced by a note, but not dropped or emptied. Whether a summary is good is not judged.",
  fields: {},
  metric: "context_retention",
  run(_spec, { scope, turns, agent, suite }) {
    if (agent?.direct) return unverified(BYPASSES_GATEWAY);
    const later = scope.filter(({ index }) => index > 0 && !suite.turns[index]?.local);
    if (later.length === 0) {
      return failed("there is no turn with an earlier conversation to remember");
    }
    // An agent may drop a turn that its user stopped, or whose record was torn.
    const wasCutShort = (index: number): boolean =>
      userSteppedIn(turns.find((turn) => turn.index === index)) ||
      userDid(
        turns.find((turn) => turn.index === index + 1),
        "tear",
      );
    for (const record of later) {
      const lost = lostIn(record)
        .filter(({ turn }) => !wasCutShort(turn))
        .filter(({ turn, what }) => what !== "prompt" || !isCommand(suite.turns[turn]))
        .map(({ turn, what }) => `the ${what} of turn ${turn}`);
      if (lost.length === 0) continue;
      return failed(`in turn ${record.index}, the model was not sent ${firstFew(lost)}`);
    }
    const compacted = later.find(({ history }) => history?.compacted);
    const summary = compacted ? `, or from turn ${compacted.index} on a summary of it` : "";
    return passed(`the model was sent the conversation so far${summary}`);
  },
});
