// Runs one command in a process group of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

const KEPT_CHARACTERS = 1_000_000;
let current;

function collect(stream) {
  const output = { head: "", tail: "", dropped: false };
  stream.setEncoding("utf8");
  stream.on("data", (text) => {
    if (output.head.length < KEPT_CHARACTERS) output.head += text;
    else output.tail += text;
    if (output.tail.length <= KEPT_CHARACTERS) return;
    output.tail = output.tail.slice(-KEPT_CHARACTERS / 2);
    output.dropped = true;
  });
  return () => output.head + (output.dropped ? "\n[output truncated]\n" : "") + output.tail;
}

export const shell = {
  timeoutMs: Number(process.env.AGENT_COMMAND_MS ?? 30_000),
  input: "ignore",

  stopCurrent() {
    try {
      if (current?.pid) process.kill(-current.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  },

  /** A background job may hold the pipes open long after the command has ended. */
  drain: (closed) => Promise.race([closed, sleep(500, null, { ref: false })]),

  async run(command, timeoutMs = shell.timeoutMs) {
    const { OPENAI_API_KEY: _secret, ...env } = process.env;
    const stdio = [shell.input, "pipe", "pipe"];
    const child = spawn("bash", ["-c", command], { stdio, env, detached: true });
    current = child;
    const out = collect(child.stdout);
    const err = collect(child.stderr);
    const closed = new Promise((resolve) => child.on("close", resolve));
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      shell.stopCurrent();
    }, timeoutMs);
    const [code, signal] = await once(child, "exit").finally(() => clearTimeout(timer));
    current = undefined;
    await shell.drain(closed);
    child.stdout.unref();
    child.stderr.unref();
    return shell.report({ out: out(), err: err(), code, signal, timedOut });
  },

  report({ out, err, code, signal, timedOut }) {
    const text = [out, err].filter(Boolean).join("\n");
    if (timedOut) throw new Error(`The command timed out and was killed.\n${text}`);
    if (signal) throw new Error(`The command was killed by ${signal}.\n${text}`);
    if (code !== 0) throw new Error(`The command failed with exit code ${code}.\n${text}`);
    return text;
  },
};
