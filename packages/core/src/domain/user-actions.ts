/** What a suite's user does beyond typing a prompt. */
import { workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { describeKeys, keysField } from "./keys.ts";

/** What a driver may be able to do for the user. `kill` includes resuming afterwards. */
export const MEANS = ["interrupt", "kill", "permission", "keys"] as const;
export type Means = (typeof MEANS)[number];

const LACKING: Record<Means, string> = {
  interrupt: "it has no way to be interrupted",
  kill: "it has no way to resume a conversation after it is killed",
  permission: "it has no way to ask for permission",
  keys: "it is not driven through a terminal",
};

/** A moment is a state and never a time, so that it is the same in a recording and in its replay. */
const moment = z.discriminatedUnion("during", [
  /** The tool shows that it is running by creating the file `once`. */
  z.strictObject({ during: z.literal("tool"), once: workspacePath }),
  /** `at` counts the turn's replies from 0. */
  z.strictObject({ during: z.literal("reply"), at: z.int().nonnegative().optional() }),
]);
export type Moment = z.infer<typeof moment>;

const userTurn = z.object({
  interrupt: moment.optional(),
  kill: moment.optional(),
  permission: z.enum(["allow", "deny"]).optional(),
  keys: keysField.optional(),
});
export const userTurnFields = userTurn.shape;
export type UserTurn = z.infer<typeof userTurn>;

/** What is wrong with a combination of a turn's fields, if anything. */
export function userTurnProblem(
  turn: UserTurn & { prompt?: string; faults?: unknown[] },
): string | undefined {
  if (turn.prompt === undefined && !turn.keys) return 'needs a "prompt"';
  if (turn.prompt !== undefined && turn.keys) {
    return 'takes "prompt" or "keys", but not both. Among keys, write text as { type: TEXT }.';
  }
  if (turn.interrupt && turn.kill) return 'takes "interrupt" or "kill", but not both';
  if (momentOf(turn)?.during === "reply" && turn.faults?.length) {
    return 'cannot have "faults" as well as a reply that is held for the user. Give each its own turn.';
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

export function meansNeeded(turns: readonly Partial<Record<Means, unknown>>[]): Means[] {
  return MEANS.filter((means) => turns.some((turn) => turn[means] !== undefined));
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
  action: "interrupt" | "kill" | "allow" | "deny";
  /** The moment, or what the agent asked permission for. */
  detail: string;
}

/** Whether the user interrupted or killed the agent. It need then remember nothing of that turn. */
export function wasCutShort(turn: { userActions?: readonly UserAction[] } | undefined): boolean {
  const actions = turn?.userActions ?? [];
  return actions.some(({ action }) => action === "interrupt" || action === "kill");
}

/** Whether the user cut the turn short or denied something. The agent may then yield with its work undone. */
export function userSteppedIn(turn: { userActions?: readonly UserAction[] } | undefined): boolean {
  const actions = turn?.userActions ?? [];
  return actions.some(({ action }) => action !== "allow");
}
