// The loop behind a full-screen interface. Like many, it takes each read of its input for one key or one paste.
import { resume, turn } from "./loop.mjs";

const { stdin, stdout, env } = process;
if (!stdin.isTTY || env.CI) throw new Error("This needs a person's terminal.");
if (process.argv.includes("--continue")) resume();

const log = [`${stdout.columns} columns`];
let input = "";
let status = "ready";
let interruption;
let answer;

function draw(newStatus = status) {
  status = newStatus;
  stdout.write(`\x1b[2J\x1b[H${log.join("\n")}\n> ${input}\n\x1b[32m[${status}]\x1b[0m`);
}

function permits(call) {
  draw(`allow ${call.arguments}? y/n`);
  return new Promise((resolve) => {
    answer = resolve;
  });
}

/** As on a loaded machine: a late drawing comes just after the next input, which is read only later. */
function fallBehind() {
  const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  stall(600);
  log.push("A late line");
  draw();
  stall(1200);
}

async function submit(prompt) {
  log.push(`> ${prompt}`);
  if (prompt === "/crash") process.exit(4);
  if (prompt === "/help") log.push("Commands: /help and /crash");
  if (prompt.startsWith("/")) return draw();
  // The screen still says "ready" for a while after the prompt was sent.
  draw();
  await new Promise((resolve) => setTimeout(resolve, 400));
  draw("working");
  interruption = new AbortController();
  const user = { signal: interruption.signal, permits };
  log.push(await turn(prompt, user).catch((error) => `Error: ${error.message}`));
  draw("ready");
  if (prompt === "Then fall behind.") fallBehind();
}

function take(key) {
  if (key === "\x04") process.exit(0);
  if (key === "\x1b") return interruption.abort();
  if (status.startsWith("allow")) {
    draw("working");
    return answer(key === "y");
  }
  if (key === "\r") {
    const prompt = input;
    input = "";
    return submit(prompt);
  }
  if (key === "\x1b[Z") log.push("Plan mode is on");
  else if (key.startsWith("\n")) log.push("A stray line break");
  else input += key;
  draw();
}

stdin.setRawMode(true).on("data", (bytes) => take(bytes.toString()));
draw();
