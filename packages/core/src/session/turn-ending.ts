/**
 * How a turn ended, and whose fault it was. The driver, the gateway and the sources of replies report facts, and
 * `judgeTurn` alone draws the conclusion. Time that was not the agent's never makes it fail.
 */
import { formatDuration } from "@dhelix-e2e/base/input";
import { Divergence } from "@dhelix-e2e/fixtures/replay";
import { isAgentsDoing, isTransient } from "@dhelix-e2e/fixtures/wire";
import { givesReason } from "../analysis/text/reason.ts";
import type { TurnEnding } from "../domain/agent.ts";
import type { Told } from "../domain/controls.ts";
import type { ExchangeRecord } from "../domain/events.ts";
import { FAULT_TARGETS, faultPositions, targetOf } from "../domain/faults.ts";
import {
  asStop,
  ImposedStop,
  notApplicable,
  SessionStop,
  type StopDetails,
} from "../domain/stop.ts";
import { type Suite, type Turn, testsConformance } from "../domain/suite.ts";
import type { SessionSummary, TurnRecord } from "../domain/summary.ts";
import { userSteppedIn, wasCutShort } from "../domain/user-actions.ts";
import type { Leftovers } from "./replies/replies.ts";

export interface TurnFacts extends Leftovers {
  index: number;
  turn: Turn;
  isDrill: boolean;
  /** The drill goes on to its next case, if this one missed its hard spot. */
  hasCases?: boolean;
  /** The session so far, with this turn's exchanges. */
  summary: SessionSummary;
  /** What the driver says. For a turn that was halted, it decides nothing. */
  ending: TurnEnding;
  /** What the agent told the user of its trouble, beyond the model's words. */
  ownWords?: Told;
  /** The requests that count against the limit. */
  requests: number;
  maxExchanges: number;
  /** The agent is known to keep its history, and sent none in this turn. */
  sentNoPast?: boolean;
  /** What stopped the turn while it was under way. */
  halt?: SessionStop;
  /** How long the service had kept a request waiting in vain, when a time limit struck. */
  silentMs?: number;
  /** The user cancelled the wait for that service. */
  isCancelled?: boolean;
}

export type EndingName =
  // The conversation goes on.
  | "completed"
  | "gave_up_openly"
  // The agent's fault.
  | "timed_out"
  | "out_of_exchanges"
  | "crashed"
  | "refused"
  | "prompt_unsent"
  | "unrecovered"
  | "ended_early"
  | "kept_silent"
  | "forgot"
  // Not the agent's fault.
  | "service_failed"
  | "service_silent"
  | "badly_set_up"
  | "not_applicable"
  | "diverged"
  | "cancelled"
  // With the verdict of whatever stopped it.
  | "halted";

export interface JudgedTurn {
  name: EndingName;
  /** Absent when the conversation goes on. */
  stop?: SessionStop;
  /** The error that the suite let the turn end in. */
  reportedError?: string;
  /** Why the session cannot pass, although it goes on. */
  untested?: string;
}

/** Longer than a busy machine holds up a retry. */
const LONG_PAUSE_MS = 10_000;
const EMPTY_REPLY = "the model's last reply was empty, and the agent ended the turn";
const UNJUDGED_WORDS =
  "the agent printed words of its own, and the run holds no sample of what it prints when nothing is wrong";

export function judgeTurn(facts: TurnFacts): JudgedTurn {
  if (facts.halt) return judgeHalt(facts.halt, facts);

  const { index, turn, summary, ending, requests, maxExchanges, stepsLeft = 0 } = facts;
  const { ends = "normally", local } = turn;
  const { problem, cause } = ending;
  const record = summary.turns[index];
  const isDirect = summary.start?.agent?.direct === true;

  // The model was never reached. For an agent that uses the gateway, only the exchanges show that the service failed.
  if (cause === "service" && isDirect) {
    const message = `Turn ${index} ended on an error from the agent's own service: ${problem}`;
    return errored("service_failed", message, { cause: "upstream" });
  }
  if (cause === "launch" && !record?.exchanges.length && !record?.toolUses.length) {
    return badlySetUp(`Turn ${index} could not be launched: ${problem}`);
  }
  if (requests === 0 && problem === undefined && !local && !isDirect) return judgeUnsent(facts);

  // The agent did not get through the replies that were prepared for it.
  if (facts.recordedStop) return judgeHalt(facts.recordedStop, facts);
  const last = workOf(facts).at(-1);
  const faults = faultsOf(facts);
  const reportedError = allowedError(facts);
  const isQuiet = reportedError === undefined && problem === undefined;
  if (last?.origin === "fault" && (isQuiet || ends === "normally") && !wasCutShort(record)) {
    const silently = ends === "normally" ? "" : ", and did not say so";
    const message = `The agent did not recover from the injected ${faults.lastType} in turn ${index}${silently}.`;
    return failed("unrecovered", message);
  }
  if (facts.unplayed) return { name: "diverged", stop: asStop(new Divergence(facts.unplayed)) };
  // The rest of a script is not owed once the user has stepped in.
  const owesScript = isQuiet && !userSteppedIn(record);
  if (owesScript && facts.lack) return inapplicable(facts.lack);
  if (owesScript && stepsLeft > 0 && !local) {
    if (facts.unplayable) return (facts.isDrill ? inapplicable : badlySetUp)(facts.unplayable);
    if (facts.isDrill && faults.unstruck) return inapplicable(faults.unstruck);
    const silently = ends === "either" ? ", and did not say why" : "";
    const refusal = last?.status === 400 ? " The service had refused its last request." : "";
    const message = `The agent ended turn ${index} with ${stepsLeft} of the script's replies still to come${silently}.${refusal}`;
    return { name: "ended_early", stop: new ImposedStop(message) };
  }

  // The turn ended badly.
  const wasStaged = reportedError !== undefined && isSimulated(summary);
  if (last && isRealError(last) && !wasStaged) return judgeError(last, summary);
  if (requests >= maxExchanges) return judgeHalt(exchangeLimitStop(index, maxExchanges), facts);
  if (problem !== undefined && reportedError === undefined) {
    return failed("crashed", `Turn ${index} did not complete: ${problem}`, { crash: true });
  }
  if (facts.isDrill && !facts.hasCases && faults.unstruck) return inapplicable(faults.unstruck);
  if (isQuiet && ends === "either" && last?.finish === "stop" && last.text.trim() === "") {
    const message = `The model gave no answer in turn ${index}, and the agent did not say so.`;
    return failed("kept_silent", message);
  }
  if (isQuiet && ends === "in_error") {
    const message = `Turn ${index} was to end in an error, but the agent reported none.`;
    return failed("kept_silent", message);
  }
  if (facts.sentNoPast && !local && hasPast(facts)) {
    return failed("forgot", `Turn ${index} began with none of the conversation so far.`);
  }

  const name = reportedError === undefined ? "completed" : "gave_up_openly";
  const unjudged =
    reportedError === UNJUDGED_WORDS ? `in turn ${index}, ${reportedError}` : undefined;
  return { name, reportedError, untested: faults.unstruck ?? unjudged };
}

/** A limit fails the agent, unless the service used up what the agent was allowed. */
function judgeHalt(stop: SessionStop, facts: TurnFacts): JudgedTurn {
  const { index, summary, silentMs } = facts;
  const { timeLimit, exchangeLimit } = stop.details;
  if (silentMs !== undefined && facts.isCancelled) {
    return { name: "cancelled", stop: new SessionStop("cancelled", "Cancelled.") };
  }
  if (stop.verdict !== "failed" || !(timeLimit || exchangeLimit)) return { name: "halted", stop };
  if (timeLimit && silentMs !== undefined) {
    const message = `${stop.message} The model's service had sent nothing for ${formatDuration(silentMs)}.`;
    return errored("service_silent", message, { cause: "upstream", isOutage: true, timeLimit });
  }
  if (timeLimit && facts.isDrill && isBackingOff(facts)) {
    return inapplicable("it was still backing off when the time ran out, and may give up later");
  }
  // Killing the agent cuts the request that it had under way.
  const latest = summary.turns[index]?.exchanges.at(-1);
  const last = workOf(facts).findLast((one) => one !== latest || one.finish !== "incomplete");
  if (last && isRealError(last)) return judgeError(last, summary);
  return { name: timeLimit ? "timed_out" : "out_of_exchanges", stop };
}

/** Whether the turn has ended in tries that came to nothing, with a pause between them that has grown. */
function isBackingOff(facts: TurnFacts): boolean {
  const work = workOf(facts);
  const lastOfUse = work.findLastIndex(
    ({ finish, text }) => finish === "tool_calls" || (finish === "stop" && text.trim() !== ""),
  );
  const times = work.slice(lastOfUse + 1).map(({ ts = "" }) => Date.parse(ts));
  const [first = 0, ...later] = times.slice(1).map((time, at) => time - (times[at] ?? 0));
  return later.some((pause) => pause >= Math.max(2 * first, LONG_PAUSE_MS));
}

function judgeError({ turn, error, failure }: ExchangeRecord, summary: SessionSummary): JudgedTurn {
  // The simulated provider is never at fault: what it refuses, the agent sent.
  if (isSimulated(summary)) {
    return failed("refused", `Turn ${turn} ended on a refused request: ${error}`);
  }
  if (isAgentsDoing(failure)) {
    const what = failure === "too_long" ? "too long" : "a broken history";
    const message = `Turn ${turn} ended on a request that the service refused as ${what}: ${error}`;
    return failed("refused", message);
  }
  const message = `Turn ${turn} ended on an error from the model's service: ${error}`;
  return errored("service_failed", message, { cause: "upstream", isOutage: isTransient(failure) });
}

/** Once an agent has reached the gateway, its set-up is not to blame. */
function judgeUnsent({ index, ending, summary }: TurnFacts): JudgedTurn {
  if (!summary.turns.some(({ exchanges }) => exchanges.some(({ side }) => !side))) {
    return badlySetUp(
      `Turn ${index} ended with no request to the gateway. Check that the agent uses the base URL that it is given.`,
    );
  }
  const answer = JSON.stringify(ending.reply.trim().slice(0, 200));
  const message = `The agent never sent the prompt of turn ${index} to the model. It answered ${answer}.`;
  return failed("prompt_unsent", message);
}

/** The error that the turn ended in, if the suite allows one and the agent reported it. */
function allowedError(facts: TurnFacts): string | undefined {
  const { ends = "normally", local } = facts.turn;
  const { problem, notice, crashed, reply } = facts.ending;
  if (ends === "normally") return undefined;
  const work = workOf(facts);
  // A summary that fails may end a turn before its first request for work.
  const struckAside = exchangesOf(facts).findLast(({ side, origin }) => side && origin === "fault");
  const last = work.at(-1) ?? struckAside;
  // To crash is not to report an error, unless the user gets the service's reason by it.
  const isExplained = [last, struckAside].some(
    (one) => one && givesReason(`${reply}\n${problem}`, one),
  );
  if (crashed && !isExplained) return undefined;
  // An agent that never asked the model has met none of what the suite put in its way.
  if (!last) return local ? problem : undefined;
  if (isAnswer(last, facts)) return ends === "in_error" ? problem : undefined;
  // A model that has done its work may have nothing to add, and then the agent has nothing to report.
  const hasWorked = work.some(({ finish }) => finish === "tool_calls");
  const maySayNothing = ends === "either" && last.finish === "stop" && hasWorked;
  const { ownWords } = facts;
  const said = typeof ownWords === "object" ? `the agent said: ${ownWords.said}` : undefined;
  const unjudged = ownWords === "unknown" ? UNJUDGED_WORDS : undefined;
  return problem ?? notice ?? said ?? (maySayNothing ? EMPTY_REPLY : unjudged);
}

/** A model ends its turn with words, or with the agent's closing call, which is the one call that is no tool use. */
function isAnswer(last: ExchangeRecord, { summary, index }: TurnFacts): boolean {
  if (last.finish === "stop") return last.text.trim() !== "";
  const usesTool = summary.turns[index]?.toolUses.some(({ exchange }) => exchange === last.index);
  return last.finish === "tool_calls" && !usesTool;
}

/** A fault that never struck has tested nothing. */
function faultsOf(facts: TurnFacts): { lastType: string; unstruck?: string } {
  const { faults = [] } = facts.turn;
  const planned = FAULT_TARGETS.flatMap((target) => faultPositions(faults, target));
  const struck = FAULT_TARGETS.flatMap((target) => {
    const asked = exchangesOf(facts).filter((one) => targetOf(one, faults) === target);
    // A script's own mishaps are faults too, and a cassette may lack a fault that the suite has gained.
    const reached = faultPositions(faults, target).filter(([position]) => position < asked.length);
    return reached.slice(0, asked.filter(({ origin }) => origin === "fault").length);
  });
  const lastType = struck.findLast(([, { on }]) => on !== "side")?.[1].type ?? "fault";
  if (struck.length === planned.length) return { lastType };
  const unstruck = `only ${struck.length} of the ${planned.length} faults of turn ${facts.index} struck, so recovery was not tested`;
  return { lastType, unstruck };
}

function exchangesOf({ summary, index }: TurnFacts): TurnRecord["exchanges"] {
  return summary.turns[index]?.exchanges ?? [];
}

function workOf(facts: TurnFacts): TurnRecord["exchanges"] {
  return exchangesOf(facts).filter(({ side }) => !side);
}

/** An agent may forget a turn that it gave up on. */
function hasPast({ summary, index }: TurnFacts): boolean {
  return summary.turns
    .slice(0, index)
    .filter((earlier) => !wasCutShort(earlier) && earlier.reportedError === undefined)
    .some((earlier) => earlier.exchanges.length > 0);
}

function isRealError({ error, origin }: ExchangeRecord): boolean {
  return error !== undefined && origin !== "fault";
}

/** Whether all replies so far were a script's, so that no error in them is a real service's. */
function isSimulated({ start, wentLive }: SessionSummary): boolean {
  const supply = start?.supply;
  if (supply?.kind === "cassette") return supply.origin.replies === "script" && !wentLive;
  return supply?.kind === "script";
}

/** A retry that succeeds would hide the very fault that a probe or task looks for. */
export function generationErrorStop(
  suite: Suite,
  { turn, index, error, failure, origin, side }: ExchangeRecord,
): SessionStop | undefined {
  if (!testsConformance(suite) || error === undefined || side || origin === "fault") {
    return undefined;
  }
  const message = `Exchange ${index} of turn ${turn} got an error from the model's service, and a ${suite.kind} is not retried: ${error}`;
  if (isAgentsDoing(failure)) return new SessionStop("failed", message);
  return new SessionStop("errored", message, { cause: "upstream" });
}

export function exchangeLimitStop(turn: number, limit: number): SessionStop {
  const message = `Turn ${turn} reached the limit of ${limit} exchanges.`;
  return new SessionStop("failed", message, { exchangeLimit: true });
}

function failed(name: EndingName, message: string, details?: StopDetails): JudgedTurn {
  return { name, stop: new SessionStop("failed", message, details) };
}

function errored(name: EndingName, message: string, details: StopDetails): JudgedTurn {
  return { name, stop: new SessionStop("errored", message, details) };
}

function badlySetUp(message: string): JudgedTurn {
  return errored("badly_set_up", message, { cause: "harness" });
}

function inapplicable(why: string): JudgedTurn {
  return { name: "not_applicable", stop: notApplicable(why) };
}
