/** What a suite's user does beyond typing a prompt. */
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { describeKeys, keysField } from "./keys.ts";

/** What a driver may be able to do for the user. `kill` includes resuming afterwards. */
export const MEANS = ["interrupt", "kill", "permission", "type", "keys"] as const;
export type Means = (typeof MEANS)[number];

const LACKING: Record<Means, string> = {
  interrupt: "it has no way to be interrupted",
  kill: "it has no way to resume a conversation after it is killed",
  permission: "it has no way to ask for permission",
  type: "it has no way to take a prompt during a turn",
  keys: "it is not driven through a terminal",
};

const duringTool = z.strictObject({
  during: z.literal("tool").describe("While a command runs."),
  once: workspacePath.describe(
    "The moment comes when this file exists. The command must create it, and then run until it is stopped.",
  ),
});
const duringReply = z.strictObject({
  during: z
    .literal("reply")
    .describe("While the agent waits for a reply. No model is asked for it."),
  at: z
    .int()
    .nonnegative()
    .optional()
    .describe("Which of the turn's replies, from 0, which is the default."),
});

const duringPause = z.strictObject({
  during: z
    .literal("pause")
    .describe("After one of the turn's faults has struck, before the agent asks again."),
});

const duringCall = z.strictObject({
  during: z
    .literal("call")
    .describe(
      "After the model has made a call, before the agent sends its result. For a tool that can make no file.",
    ),
});
const duringSide = z.strictObject({
  during: z
    .literal("side")
    .describe(
      "After the first words of the answer to the turn's first side request, such as one for a summary.",
    ),
});

/** A moment is a state and never a time, so that it is the same in a recording and in its replay. */
const moment = z.discriminatedUnion("during", [
  duringTool,
  duringReply,
  duringPause,
  duringCall,
  duringSide,
]);
export type Moment = z.infer<typeof moment>;

const typing = z.discriminatedUnion("during", [
  duringTool.extend({ text: nonEmptyText.describe("What the user types.") }),
  duringReply.extend({ text: nonEmptyText.describe("What the user types.") }),
]);
export type Typing = z.infer<typeof typing>;

/** Appears in the agent's HOME when the user has typed, so that a command can run until then. */
export const TYPED_MARK = ".user-typed";

const userTurn = z.object({
  restart: z
    .enum(["exit", "kill", "torn"])
    .optional()
    .describe(
      "Ends the agent before this turn, and resumes it. With `exit` it must quit with code 0 within 20 s, `kill` sends SIGKILL, and `torn` also tears its last write, as a crash would.",
    ),
  type: typing.optional().describe("The user sends another prompt during the turn."),
  interrupt: moment.optional().describe("The user interrupts the turn at this moment."),
  kill: moment
    .optional()
    .describe("The agent is killed at this moment, and is resumed for the next turn."),
  permission: z
    .enum(["allow", "deny"])
    .optional()
    .describe(
      "The agent is started so that it asks before it acts, and in this turn the user gives this answer.",
    ),
  keys: keysField
    .optional()
    .describe(
      "What the user presses, in place of a `prompt`. The suite then applies only to an agent in a terminal.",
    ),
});
export const userTurnFields = userTurn.shape;
export type UserTurn = z.infer<typeof userTurn>;

/** What is wrong with a combination of a turn's fields, if anything. */
export function userTurnProblem(
  turn: UserTurn & { prompt?: string; faults?: unknown[] },
  index: number,
): string | undefined {
  if (turn.prompt === undefined && !turn.keys) return 'needs a "prompt"';
  if (turn.prompt !== undefined && turn.keys) {
    return 'takes "prompt" or "keys", but not both. Among keys, write text as { type: TEXT }.';
  }
  if (turn.interrupt && turn.kill) return 'takes "interrupt" or "kill", but not both';
  if (turn.type && momentOf(turn)) {
    return 'cannot have "type" as well as "interrupt" or "kill". Give each its own turn.';
  }
  if (turn.restart && index === 0)
    return 'cannot have "restart", since there is nothing to resume yet';
  if (momentOf(turn)?.during === "reply" && turn.faults?.length) {
    return 'cannot have "faults" as well as a reply that is held for the user. Give each its own turn.';
  }
  if (momentOf(turn)?.during === "pause" && !turn.faults?.length) {
    return 'needs "faults", since a pause is what follows one';
  }
  return undefined;
}

export const promptOf = ({ prompt, keys = [] }: UserTurn & { prompt?: string }): string =>
  prompt ?? describeKeys(keys);

/** Takes "/init" and "/review src"; leaves "/tmp/a.log is empty". */
const SLASH_COMMAND = /^\/[\w:-]+(\s|$)/;

/** Whether the turn speaks to the agent itself, so that its prompt need never reach the model. */
export function isCommand(
  turn: (UserTurn & { prompt: string; local?: boolean }) | undefined,
): boolean {
  return Boolean(turn?.local || turn?.keys) || SLASH_COMMAND.test(turn?.prompt ?? "");
}

export const momentOf = (turn: UserTurn): Moment | undefined => turn.interrupt ?? turn.kill;

export function meansNeeded(turns: readonly UserTurn[]): Means[] {
  const needs = (turn: UserTurn, means: Means): boolean =>
    turn[means] !== undefined || (means === "kill" && turn.restart !== undefined);
  return MEANS.filter((means) => turns.some((turn) => needs(turn, means)));
}

/** Why an agent that has `means` cannot take these turns, if it cannot. */
export function missingMeans(
  turns: readonly UserTurn[],
  means: readonly Means[] = [],
): string | undefined {
  const missing = meansNeeded(turns).find((needed) => !means.includes(needed));
  return missing && LACKING[missing];
}

export interface UserAction {
  turn: number;
  action: "interrupt" | "kill" | "allow" | "deny" | "type" | "restart" | "tear";
  /** The moment, the text that was typed, the files that were torn, or what the agent asked permission for. */
  detail: string;
}

type Played = { userActions?: readonly UserAction[] } | undefined;

export function userDid(turn: Played, ...actions: UserAction["action"][]): boolean {
  return turn?.userActions?.some(({ action }) => actions.includes(action)) ?? false;
}

/** Whether the user interrupted or killed the agent. It need then remember nothing of that turn. */
export const wasCutShort = (turn: Played): boolean => userDid(turn, "interrupt", "kill");

/** Whether the user cut the turn short or denied something. The agent may then yield with its work undone. */
export const userSteppedIn = (turn: Played): boolean => wasCutShort(turn) || userDid(turn, "deny");
