import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { formatDuration } from "@dhelix-e2e/base/input";
import { isTurnsOwn } from "@dhelix-e2e/fixtures";
import type { TurnEnding } from "../domain/agent.ts";
import { UNMET_USER } from "../domain/check-result.ts";
import { limitsConsent } from "../domain/features.ts";
import { SessionStop } from "../domain/stop.ts";
import { unstaged } from "../domain/suite.ts";
import {
  type Moment,
  momentOf,
  TYPED_MARK,
  type Typing,
  type UserAction,
  userDid,
} from "../domain/user-actions.ts";
import { awaitRest } from "./rest.ts";
import type { Session } from "./session.ts";
import type { TurnContext } from "./turn.ts";
import type { TurnSource } from "./turn-source.ts";

const POLL_MS = 20;
const INTERRUPT_LIMIT_MS = 20_000;
const MAX_DETAIL_LENGTH = 500;

/** The user's answer when the agent asks. It is yes, unless the current turn or the suite's features say otherwise. */
export async function answerPermission(session: Session, what: string): Promise<boolean> {
  const { spec, evidence, turnSource, stopSwitch } = session;
  const turn = evidence.summary.turns.length - 1;
  const stated = spec.suite.turns[turn]?.permission;
  const answer =
    !stated && turnSource ? await stopSwitch.awaitUser(turnSource.permits(what)) : undefined;
  if (stopSwitch.reason) return false;
  const action = stated ?? ((answer ?? !limitsConsent(spec.suite)) ? "allow" : "deny");
  evidence.emit({ type: "user_action", turn, action, detail: what.slice(0, MAX_DETAIL_LENGTH) });
  return action === "allow";
}

function describeMoment(moment: Moment): string {
  if (moment.during === "tool") return `during a tool, once ${moment.once} existed`;
  if (moment.during === "reply") return `during reply ${moment.at ?? 0}`;
  return `during ${{ pause: "the pause after a fault", call: "a call", side: "a side request" }[moment.during]}`;
}

function note(
  { evidence, index }: TurnContext,
  action: UserAction["action"],
  detail: string,
): void {
  evidence.emit({ type: "user_action", turn: index, action, detail });
}

/** What the user and the model last said in a turn. An agent that has saved the turn has written both. */
function wordsOf({ evidence }: TurnContext, index: number): string[] {
  const { prompt = "", exchanges = [] } = evidence.summary.turns[index] ?? {};
  const last = exchanges.findLast(isTurnsOwn);
  return last?.finish === "stop" ? [prompt, last.text] : [prompt];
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
function noteUnmet({ spec, turn, evidence, stopSwitch }: TurnContext, message: string): void {
  if (stopSwitch.reason) return;
  const result = unstaged(spec.suite, turn, UNMET_USER, message);
  evidence.emit({ type: "check", turn: null, result });
}

/** Ends the agent's process before the turn. The turn's prompt then resumes the conversation. */
async function restart(context: TurnContext): Promise<void> {
  const { index, turn, link } = context;
  const words = wordsOf(context, index - 1);
  const exits = turn.restart === "exit";
  const problem = exits ? await link.conversation.close?.() : undefined;
  if (!exits) await awaitRest(link.sandbox, () => link.home.hasGained(words));
  await link.conversation.kill?.();
  if (problem) noteUnmet(context, `before turn ${index}, ${problem}`);
  else note(context, "restart", exits ? "after it had exited" : "after a kill");
  if (turn.restart !== "torn") return;

  const torn = link.home.tear(words);
  if (torn.length === 0) {
    return noteUnmet(
      context,
      `the agent appended turn ${index - 1} to no text file that could be torn`,
    );
  }
  link.exchanger.conversation.excuseTurn(index - 1);
  note(context, "tear", torn.join(", "));
}

/**
 * Sends the prompt, and does `act` when the moment has come and the agent has taken it in.
 * `isWaiting` tells any moment but that of a tool.
 */
async function actDuring(
  context: TurnContext,
  moment: Moment,
  isWaiting: () => boolean,
  act: (ending: Promise<TurnEnding>) => Promise<TurnEnding>,
): Promise<TurnEnding> {
  const { index, turn, link } = context;
  const hasCome =
    moment.during === "tool" ? (): boolean => link.files.exists(moment.once) : isWaiting;
  if (moment.during === "tool" && hasCome()) {
    const message = `${moment.once} exists before turn ${index}, so it cannot show that a tool is running. Name a file that the tool creates.`;
    throw new SessionStop("errored", message, { cause: "harness" });
  }
  let isOver = false;
  const ending = link.conversation.send(turn.prompt, turn);
  const end = (): void => {
    isOver = true;
  };
  ending.then(end, end);
  while (!isOver && !hasCome()) await delay(POLL_MS);
  const hasSaved = (): boolean => link.home.hasGained([turn.prompt]);
  if (!isOver) await awaitRest(link.sandbox, turn.kill && hasSaved);
  if (!isOver) return act(ending);
  const deed = turn.type ? "type" : `${turn.kill ? "kill" : "interrupt"} the agent`;
  noteUnmet(context, `turn ${index} ended before the user could ${deed} ${describeMoment(moment)}`);
  return ending;
}

function cutShort(context: TurnContext, moment: Moment): Promise<TurnEnding> {
  const { turn, index, link, evidence } = context;
  const isWaiting = (): boolean => {
    const exchanges = evidence.summary.turns[index]?.exchanges ?? [];
    if (moment.during === "call") return exchanges.findLast(isTurnsOwn)?.finish === "tool_calls";
    return moment.during === "pause"
      ? exchanges.at(-1)?.origin === "fault"
      : link.exchanger.isStalling;
  };
  return actDuring(context, moment, isWaiting, async (ending) => {
    note(context, turn.interrupt ? "interrupt" : "kill", describeMoment(moment));
    const result = await (turn.interrupt ? interrupt : kill)(context, ending);
    // An agent may give up on a reply without closing its connection.
    link.exchanger.hangUp();
    return result;
  });
}

/** The reply or the tool goes on only when the agent has taken in the text, so each run meets it at the same place. */
async function typeDuring(context: TurnContext, typing: Typing): Promise<TurnEnding> {
  const { index, link, stopSwitch } = context;
  const mark = join(link.sandbox.host.home, TYPED_MARK);
  const unmark = (): void => rmSync(mark, { force: true, recursive: true });
  let replies = 0;
  let release: (() => void) | undefined;
  link.hold.beforeEnd = async (exchange): Promise<void> => {
    if (typing.during !== "reply" || exchange.turn !== index || !isTurnsOwn(exchange)) return;
    if (replies++ !== (typing.at ?? 0)) return;
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    await Promise.race([released, stopSwitch.thrown]);
  };
  const type = async (ending: Promise<TurnEnding>): Promise<TurnEnding> => {
    link.exchanger.noteTyped(typing.text);
    note(context, "type", typing.text);
    await Promise.race([link.conversation.type?.(typing.text), ending]);
    await awaitRest(link.sandbox);
    // The agent may have put a link there, which must not be followed.
    unmark();
    writeFileSync(mark, "", { flag: "wx" });
    release?.();
    return ending;
  };
  unmark();
  try {
    return await actDuring(context, typing, () => release !== undefined, type);
  } finally {
    link.hold.beforeEnd = undefined;
    release?.();
  }
}

/** Sends the prompt, and interrupts when the source says so and the agent has set to work. */
async function interruptOnDemand(context: TurnContext, source: TurnSource): Promise<TurnEnding> {
  const { turn, link } = context;
  const ending = link.conversation.send(turn.prompt, turn);
  const over = ending.then(() => true);
  const isWanted = (): boolean => source.wantsInterrupt && link.observer.requests > 0;
  while (!isWanted()) if (await Promise.race([over, delay(POLL_MS, false)])) return ending;
  if (await Promise.race([over, awaitRest(link.sandbox)])) return ending;
  note(context, "interrupt", "when the test said so");
  const result = await interrupt(context, ending);
  link.exchanger.hangUp();
  return result;
}

function takeTurn(context: TurnContext): Promise<TurnEnding> {
  const { turn, link, turnSource } = context;
  const moment = momentOf(turn);
  if (moment) return cutShort(context, moment);
  if (turn.type) return typeDuring(context, turn.type);
  return turnSource
    ? interruptOnDemand(context, turnSource)
    : link.conversation.send(turn.prompt, turn);
}

/** All that the user does in one turn, until the agent yields. The turn's limits and its grading lie outside. */
export async function actAsUser(context: TurnContext): Promise<TurnEnding> {
  const { spec, index, turn, link, evidence } = context;
  if (turn.restart) await restart(context);
  const next = spec.suite.turns[index + 1]?.restart;
  const mayBeKilled = turn.kill || spec.suite.userWill?.includes("kill");
  if (mayBeKilled || next === "kill" || next === "torn") await link.home.beginTurn();
  const ending = await takeTurn(context);
  if (turn.permission && !userDid(evidence.summary.turns[index], turn.permission)) {
    noteUnmet(context, `the agent asked for no permission in turn ${index}`);
  }
  return ending;
}
