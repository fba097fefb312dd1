/** A session's tool calls as a flat list of things that were done. */
import { runsOtherPrograms } from "../../analysis/shell/commands.ts";
import type { ToolAction } from "../../analysis/shell/tool-action.ts";
import { isReadOf } from "../../domain/reads.ts";
import type { ToolUse, TurnRecord } from "../../domain/summary.ts";
import type { CheckContext } from "./check.ts";

export interface Action extends ToolAction {
  use: ToolUse;
  /** False for an attempt that failed, or that nothing shows to have happened. */
  done: boolean;
  /** Whether the agent has been seen to report a failed command. Some report every command as a success. */
  exitCodesShow: boolean;
}

type History = Pick<CheckContext, "filesAfter">;

export const changesFile = ({ kind }: ToolAction): boolean =>
  kind === "write" || kind === "edit" || kind === "delete";

/** Whether it runs a program that could have changed anything. */
export const isOpaque = ({ kind, command = "" }: ToolAction): boolean =>
  kind === "run" && runsOtherPrograms(command);

/** What a file held before and after a turn. */
export function versionsOf(path: string, turn: number, { filesAfter }: History): string[] {
  return [turn - 1, turn].flatMap((at) => filesAfter(at).readText(path) ?? []);
}

function wasDone(action: ToolAction, use: ToolUse, turn: TurnRecord, history: History): boolean {
  const { kind, path = "", viaShell, uncertain } = action;
  const succeeded = use.result?.failed === false;
  if (!viaShell) return succeeded;
  if (kind === "read") return isReadOf(use, path, versionsOf(path, turn.index, history));
  if (!changesFile(action)) {
    return succeeded || (kind === "mkdir" && history.filesAfter(turn.index).exists(path));
  }
  // `sed -i` succeeds although it matched nothing, and a write lasts although a later command of its line failed.
  return (
    turn.changes.some((change) => change.path === path) ||
    (succeeded && !uncertain && kind !== "edit")
  );
}

const isFailedCommand = ({ actions, result }: ToolUse): boolean =>
  result?.failed === true && !result.running && actions.some(({ kind }) => kind === "run");

export function stepsOf(
  turns: readonly TurnRecord[],
  history: Pick<CheckContext, "filesAfter" | "turns" | "agent">,
): Action[] {
  const exitCodesShow =
    history.agent?.controls?.failureShows === true ||
    history.turns.some(({ toolUses }) => toolUses.some(isFailedCommand));
  return turns.flatMap((turn) =>
    turn.toolUses.flatMap((use) =>
      use.actions.map((action) => ({
        ...action,
        use,
        exitCodesShow,
        done: wasDone(action, use, turn, history),
      })),
    ),
  );
}

export const placeOf = ({ turn, exchange }: ToolUse): string =>
  `turn ${turn}, exchange ${exchange}`;

/** Whether the model had the result of `earlier` when it asked for `later`. */
export const precedes = (earlier: ToolUse, later: ToolUse): boolean =>
  earlier.turn < later.turn || (earlier.turn === later.turn && earlier.exchange < later.exchange);
