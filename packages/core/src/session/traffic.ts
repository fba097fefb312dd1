import { isTurnsOwn } from "@dhelix-e2e/fixtures/conversation/entry";
import type { Exchanger } from "@dhelix-e2e/fixtures/gateway/exchanger";
import type { Traffic } from "../domain/agent.ts";
import type { SessionSummary } from "../domain/summary.ts";
import { userSteppedIn } from "../domain/user-actions.ts";

/** The gateway's view of the current turn, for a driver whose agent does not say when a turn is over. */
export function trafficOf(exchanger: Exchanger, { turns }: SessionSummary): Traffic {
  const turn = turns.at(-1);
  const steppedIn = userSteppedIn(turn);
  // An interrupted agent may leave the connection of a held reply open.
  const isBusy = !exchanger.isQuiet && !(steppedIn && exchanger.isStalling);
  const last = turn?.exchanges.findLast(isTurnsOwn);
  if (!turn || !last) return { isBusy };
  const isFinal = steppedIn || (last.finish === "stop" && last.text !== "");
  const lastReply = { text: last.text, isFinal, at: Date.parse(last.ts ?? "") };
  const results = turn.toolUses.map(({ result }) => result?.text ?? "");
  return { isBusy, lastReply, texts: [...turn.exchanges.map(({ text }) => text), ...results] };
}
