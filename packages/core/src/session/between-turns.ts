import { lastChanges } from "./evidence/file-changes.ts";
import type { TurnContext } from "./turn.ts";

/** After a turn has been graded, lets the agent's background work get as far as it must before the session goes on. */
export async function closeTurn(
  { link, evidence, snapshots, stopSwitch }: TurnContext,
  turn: number,
  isLast: boolean,
): Promise<void> {
  link.exchanger.closeTurn();
  if (!stopSwitch.reason) await link.replies.afterTurn?.(turn);
  if (!link.observer.background.exists) return;
  if (!isLast && !stopSwitch.reason) return link.waits.untilIdle();
  await link.waits.untilDone();
  const changes = await lastChanges(snapshots, evidence, turn);
  if (changes.length > 0) evidence.emit({ type: "files_changed", turn, changes });
}
