/** What an agent told the user in words of its own, in a turn that it did not report as failed. */
import { type Control, contrast, withoutPlanted } from "../analysis/text/contrast.ts";
import { givesReason } from "../analysis/text/reason.ts";
import { COERCED, type Told, textsOfCall } from "../domain/controls.ts";
import type { SessionSummary, TurnRecord } from "../domain/summary.ts";

/** So much of a prompt fits on one line of a screen. */
const ECHO_LENGTH = 30;

/** What the user has before them at the end of a turn. */
export interface Shown {
  reply: string;
  screen?: string;
}

/** The prompts, the model's words, and the calls with their results. */
const plantedIn = (turns: readonly TurnRecord[]): string[] =>
  turns.flatMap(({ prompt, exchanges, toolUses }) => [
    prompt,
    ...COERCED,
    ...exchanges.map(({ text }) => text),
    ...toolUses.flatMap((use) => [...textsOfCall(use), use.result?.text ?? ""]),
  ]);

/** A turn's logged reply may be the model's text alone, so the agent's own events are read. */
function outputOf({ screen, agentEvents }: TurnRecord): string {
  return screen ?? agentEvents.map((event) => (event.type === "text" ? event.text : "")).join("");
}

/** Without what we planted, and without the earlier turns, which stay on a screen and which some agents print again. */
function agentsPart(turns: readonly TurnRecord[], index: number, { reply, screen }: Shown): string {
  const output = screen ?? reply;
  const lines = output.split("\n").map((line) => line.trim());
  const earlier = turns.slice(0, index);
  const last = earlier.at(-1);
  const isNewPrompt = last?.prompt !== turns[index]?.prompt;
  const replays = last && isNewPrompt && output.includes(last.prompt.trim());
  for (const line of last && (screen !== undefined || replays) ? outputOf(last).split("\n") : []) {
    const at = lines.indexOf(line.trim());
    if (at >= 0) lines.splice(at, 1);
  }
  // What stands above the prompt's echo was there before the turn, such as a random tip at the start.
  const [opening = ""] = turns[index]?.prompt.trim().slice(0, ECHO_LENGTH).split("\n") ?? [];
  const echo = screen === undefined ? 0 : lines.findIndex((line) => line.includes(opening));
  return withoutPlanted(
    lines.slice(Math.max(0, echo)).join("\n"),
    plantedIn(turns.slice(0, index + 1)),
  );
}

function wentWell({ status, reportedError, exchanges, userActions = [] }: TurnRecord): boolean {
  const isSound = exchanges.every(
    ({ finish, text }) => finish === "tool_calls" || (finish === "stop" && text.trim() !== ""),
  );
  const isUndisturbed = !reportedError && userActions.length === 0;
  return status === "completed" && exchanges.length > 0 && isSound && isUndisturbed;
}

/** What the user was shown in each of these turns in which nothing was wrong. */
export function turnControls(turns: readonly TurnRecord[]): Control[] {
  return turns.filter(wentWell).map((turn) => ({
    step: turn.toolUses.map(({ name }) => name).join(" "),
    text: agentsPart(turns, turn.index, { reply: outputOf(turn), screen: turn.screen }),
  }));
}

/** An agent that `mustReport` a refusal, and does so in words alone, must pass on its reason: "Done." is words too. */
export function saidToUser(
  { start, turns }: SessionSummary,
  index: number,
  shown: Shown,
  mustReport = false,
): Told {
  const exchanges = turns[index]?.exchanges ?? [];
  const refusals = exchanges.filter(({ status }) => status >= 400);
  const measured = start?.agent?.controls?.turns ?? [];
  const controls = [...measured, ...turnControls(turns.slice(0, index))];
  const marks = refusals.map(({ status }) => `${status}`);
  const said = contrast(agentsPart(turns, index, shown), controls, marks);
  if (exchanges.some((exchange) => givesReason(said, exchange))) return { said };
  if (said === "" || (mustReport && refusals.length > 0)) return "nothing";
  // Without calibration, it takes two turns of the session to show what is volatile.
  return measured.length > 0 || controls.length >= 2 ? { said } : "unknown";
}
