// The loop behind dhelix-json, with the lines by which a user steers it.
import { createInterface } from "node:readline";
import { resume, turn } from "./loop.mjs";

const say = (event) => console.log(JSON.stringify(event));
let interruption;
let answer;
let playing;

function permits(call) {
  say({ type: "permission", id: "1", ...call });
  return new Promise((resolve) => {
    answer = resolve;
  });
}

function play(prompt) {
  interruption = new AbortController();
  say({ type: "session", sessionId: "only" });
  playing = turn(prompt, { signal: interruption.signal, permits })
    .then(
      (reply) => say({ type: "result", text: reply }),
      (error) => say({ type: "error", error: error.message }),
    )
    .finally(() => {
      playing = undefined;
    });
}

for await (const text of createInterface({ input: process.stdin })) {
  const line = JSON.parse(text);
  if (line.type === "interrupt") interruption.abort();
  if (line.type === "permission") answer(line.allow);
  if (line.prompt === undefined) continue;
  if (line.resume) resume();
  if (!playing) play(line.prompt);
  else if (process.env.FLAW === "doubles-typed")
    playing.then(() => play(`${line.prompt}\n${line.prompt}`));
  else if (process.env.FLAW !== "drops-typed") playing.then(() => play(line.prompt));
}
