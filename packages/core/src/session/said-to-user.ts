/** What an agent told the user in words of its own, in a turn that it did not report as failed. */
import { type Control, contrast, withoutPlanted } from "../analysis/text/contrast.ts";
import { type Told, textsOfCall } from "../domain/controls.ts";
import type { SessionSummary, TurnRecord } from "../domain/summary.ts";

/** What the user has before them at the end of a turn. */
export interface Shown {
  reply: string;
  screen?: string;
}

/** What a program prints for the text of an empty reply, which is no word of its own. */
const NO_VALUE = ["null", "undefined", "None", "nil"];

/** The prompts, the model's words, and the calls with their results. */
const plantedIn = (turns: readonly TurnRecord[]): string[] =>
  turns.flatMap(({ prompt, exchanges, toolUses }) => [
    prompt,
    ...NO_VALUE,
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
  return withoutPlanted(lines.join("\n"), plantedIn(turns.slice(0, index + 1)));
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

export function saidToUser({ start, turns }: SessionSummary, index: number, shown: Shown): Told {
  const exchanges = turns[index]?.exchanges ?? [];
  const marks = exchanges.filter(({ status }) => status >= 400).map(({ status }) => `${status}`);
  const text = agentsPart(turns, index, shown);
  const measured = start?.agent?.controls?.turns ?? [];
  const said = contrast(text, [...measured, ...turnControls(turns.slice(0, index))], marks);
  if (said === "") return "nothing";
  const passesOn = exchanges.some(({ error }) => error && said.includes(error));
  return measured.length > 0 || passesOn ? { said } : "unknown";
}
