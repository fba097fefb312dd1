import type { Readable } from "node:stream";
import { TimeLimit } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import type { Exit, Launch, Sandbox } from "./sandbox.ts";

const DEFAULT_KEPT_CHARACTERS = 4 * 1024 * 1024;

/** Keeps the end of a text that may grow without bound. */
export class OutputTail {
  private kept = "";

  constructor(private readonly limit: number = DEFAULT_KEPT_CHARACTERS) {}

  push(text: string): void {
    this.kept += text;
    if (this.kept.length > 2 * this.limit) this.kept = this.text;
  }

  follow(...streams: Readable[]): this {
    for (const stream of streams) stream.setEncoding("utf8").on("data", (text) => this.push(text));
    return this;
  }

  get text(): string {
    return this.kept.slice(-this.limit);
  }
}

export interface CommandResult extends Exit {
  timedOut: boolean;
  stdout: string;
  /** Standard output and error, as they came. */
  output: string;
}

export function lastLines(text: string, count = 20): string {
  return text.trimEnd().split("\n").slice(-count).join("\n").slice(-4000);
}

/** Runs a command to its end. At the time limit, its whole process tree is killed and its output so far is kept. */
export async function runCommand(
  sandbox: Pick<Sandbox, "spawn">,
  launch: Launch,
  timeoutMs: number,
): Promise<CommandResult> {
  const child = sandbox.spawn(launch);
  const stdout = new OutputTail().follow(child.stdout);
  const output = new OutputTail().follow(child.stdout, child.stderr);
  let timedOut = false;
  const timer = new TimeLimit(timeoutMs, () => {
    timedOut = true;
    child.kill();
  });
  const exit = await child.exited;
  timer.cancel();
  const ending = timedOut
    ? { code: null, description: `was stopped after ${formatDuration(timeoutMs)}` }
    : exit;
  return { ...ending, timedOut, stdout: stdout.text, output: output.text };
}
