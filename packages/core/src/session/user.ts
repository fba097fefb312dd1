import { setTimeout as delay } from "node:timers/promises";
import { formatDuration } from "@dhelix-e2e/base/input";
import type { TurnEnding } from "../domain/agent.ts";
import { UNMET_USER } from "../domain/check-result.ts";
import { SessionStop } from "../domain/stop.ts";
import { type Moment, momentOf } from "../domain/user-actions.ts";
import type { AgentLink } from "./agent-link.ts";
import type { Session } from "./session.ts";
import type { TurnContext } from "./turn.ts";

const POLL_MS = 20;
/** The time that an agent gets to take in what it was sent and to save its state. No person is quicker. */
const REACTION_MS = 1000;
const INTERRUPT_LIMIT_MS = 20_000;
const MAX_DETAIL_LENGTH = 500;

/** The user's answer when the agent asks. It is yes, unless the current turn says otherwise. */
export function answerPermission({ spec, evidence }: Session, what: string): boolean {
  const turn = evidence.summary.turns.length - 1;
  const action = spec.suite.turns[turn]?.permission ?? "allow";
  evidence.emit({ type: "user_action", turn, action, detail: what.slice(0, MAX_DETAIL_LENGTH) });
  return action === "allow";
}

function describeMoment(moment: Moment): string {
  return moment.during === "tool"
    ? `during a tool, once ${moment.once} existed`
    : `during reply ${moment.at ?? 0}`;
}

/** Resolves to true when the moment has come, or to false if the turn is over before it. */
async function awaitMoment(link: AgentLink, moment: Moment, over: AbortSignal): Promise<boolean> {
  const hasCome = (): boolean =>
    moment.during === "tool" ? link.files.exists(moment.once) : link.exchanger.isStalling;
  while (!over.aborted && !hasCome()) await delay(POLL_MS);
  return delay(REACTION_MS, true, { signal: over }).catch(() => false);
}

function interrupt(context: TurnContext, ending: Promise<TurnEnding>): Promise<TurnEnding> {
  const { link, stopSwitch, index } = context;
  const message = `The agent was still at work on turn ${index} ${formatDuration(INTERRUPT_LIMIT_MS)} after the user interrupted it.`;
  const disarm = stopSwitch.stopAfter(INTERRUPT_LIMIT_MS, new SessionStop("failed", message));
  link.conversation.interrupt?.();
  return ending.finally(disarm);
}

async function kill({ link }: TurnContext, ending: Promise<TurnEnding>): Promise<TurnEnding> {
  await link.conversation.kill?.();
  const { reply } = await ending;
  return { reply };
}

/** What the user never got to do has tested nothing, so the session cannot pass. */
function noteUnmet({ evidence, stopSwitch }: TurnContext, message: string): void {
  if (stopSwitch.reason) return;
  const result = { type: UNMET_USER, verdict: "unverified", message } as const;
  evidence.emit({ type: "check", turn: null, result });
}

async function cutShort(context: TurnContext, moment: Moment): Promise<TurnEnding> {
  const { index, turn, link, evidence } = context;
  const action = turn.interrupt ? "interrupt" : "kill";
  const detail = describeMoment(moment);
  if (moment.during === "tool" && link.files.exists(moment.once)) {
    const message = `${moment.once} exists before turn ${index}, so it cannot show that a tool is running. Name a file that the tool creates.`;
    throw new SessionStop("errored", message, { cause: "harness" });
  }
  const over = new AbortController();
  const ending = link.conversation.send(turn.prompt, turn);
  const end = (): void => over.abort();
  ending.then(end, end);
  if (!(await awaitMoment(link, moment, over.signal))) {
    noteUnmet(context, `turn ${index} ended before the user could ${action} the agent ${detail}`);
    return ending;
  }
  evidence.emit({ type: "user_action", turn: index, action, detail });
  const result = await (turn.interrupt ? interrupt : kill)(context, ending);
  // An agent may give up on a reply without closing its connection.
  link.exchanger.hangUp();
  return result;
}

/** All that the user does in one turn, until the agent yields. The turn's limits and its grading lie outside. */
export async function actAsUser(context: TurnContext): Promise<TurnEnding> {
  const { index, turn, link, evidence } = context;
  const moment = momentOf(turn);
  const ending = await (moment
    ? cutShort(context, moment)
    : link.conversation.send(turn.prompt, turn));
  const actions = evidence.summary.turns[index]?.userActions ?? [];
  if (turn.permission && !actions.some(({ action }) => action === turn.permission)) {
    noteUnmet(context, `the agent asked for no permission in turn ${index}`);
  }
  return ending;
}
