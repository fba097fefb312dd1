import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { shipped } from "../packages/base/src/locations.ts";

export interface Row {
  work: string;
  ours: string;
  baseline: string;
  result: string;
  goal?: string;
  met?: boolean;
}

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (position: number): number => sorted[position] ?? Number.NaN;
  return (at(Math.floor((sorted.length - 1) / 2)) + at(Math.floor(sorted.length / 2))) / 2;
}

export const rounded = (value: number): number => Number(value.toPrecision(3));
export const ratio = (top: readonly number[], bottom: readonly number[]): number =>
  rounded(median(top) / median(bottom));

export function spread(samples: readonly number[], unit: string): string {
  return `${rounded(median(samples))} ${unit} (${rounded(Math.min(...samples))} to ${rounded(Math.max(...samples))})`;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Samples the contenders in turn, so that a busy moment hits them all, after one round that is thrown away. */
export async function inTurn<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<
    Name,
    number[]
  >;
  for (let round = 0; round <= rounds; round++) {
    for (const name of names) {
      const sample = await contenders[name]();
      if (round > 0) samples[name].push(sample);
    }
  }
  return samples;
}

/** A folder to work in. Any command that fails rejects, so that only passing runs are ever timed. */
export class Desk {
  readonly dir = mkdtempSync(join(homedir(), "desk-"));
  readonly state = `${this.dir}-state`;

  write(name: string, content: unknown): void {
    writeFileSync(
      join(this.dir, name),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }

  async node(args: readonly string[], env: Record<string, string> = {}): Promise<string> {
    const options = {
      cwd: this.dir,
      env: { ...process.env, DHELIX_E2E_HOME: this.state, ...env },
      maxBuffer: 2 ** 30,
    };
    return (await promisify(execFile)(process.execPath, args, options)).stdout;
  }

  cli(line: string, env?: Record<string, string>): Promise<string> {
    return this.node([shipped("bin", "dhelix-e2e.mjs"), ...line.split(" ")], env);
  }

  async withDaemon<T>(work: () => Promise<T>): Promise<T> {
    await this.cli("daemon start");
    try {
      return await work();
    } finally {
      await this.cli("daemon stop");
    }
  }
}

/** A loopback server that lasts until the process has nothing else to do. Returns its origin. */
export async function serve(
  answer: (body: string, response: ServerResponse, request: IncomingMessage) => void,
): Promise<string> {
  const server = createServer({ noDelay: true }, async (request, response) =>
    answer(await text(request), response, request),
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function sendJson(response: ServerResponse, body: unknown): void {
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export function completion(message: object): object {
  const choices = [
    { index: 0, message, finish_reason: "tool_calls" in message ? "tool_calls" : "stop" },
  ];
  const usage = { prompt_tokens: 1000, completion_tokens: 10, total_tokens: 1010 };
  return { id: "chatcmpl-1", object: "chat.completion", created: 1, model: "m", choices, usage };
}

export const REPLAY = "--scenario context-retention --agent reference --mode replay";
