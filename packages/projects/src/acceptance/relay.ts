/**
 * Runs in the sandbox, as the parent of the project's server, because nothing outside can reach its ports.
 * It only carries requests and answers; they are judged outside, where the project's code cannot look.
 */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { jsonLine } from "@dhelix-e2e/base";
import type { HttpRequest, Order, Reply } from "./relay-client.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const POLL_MS = 100;
const STILL_DEPLOYING = 503;

let port: number | undefined;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port: free } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return free;
}

const withPort = (line: string): string =>
  port === undefined ? line : line.replaceAll("{port}", `${port}`);
const environment = (): NodeJS.ProcessEnv => ({ ...process.env, PORT: port?.toString() });

async function send(wanted: HttpRequest, timeoutMs: number, encoding?: "base64"): Promise<Reply> {
  const { body, ...head } = wanted;
  const signal = AbortSignal.timeout(timeoutMs);
  const outgoing = request({ ...head, host: "127.0.0.1", port, signal, agent: false });
  if (body !== undefined) outgoing.setHeader("content-length", Buffer.byteLength(body));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on("response", resolve).on("error", reject).end(body);
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error("the response is over the limit of 4 MiB");
  }
  const text = Buffer.concat(chunks).toString(encoding);
  return { status: response.statusCode, headers: response.headers, body: text };
}

async function start(line: string, ready: string, timeoutMs: number): Promise<Reply> {
  port = await freePort();
  const env = environment();
  const server = spawn("/bin/sh", ["-c", withPort(line)], { env, stdio: ["ignore", 2, 2] });
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    // A start script may leave its server in the background, and exit with 0.
    const ending = server.exitCode || server.signalCode;
    if (ending) {
      return { error: `ended with ${ending} before it answered`, status: server.exitCode ?? 1 };
    }
    const probe = { method: "GET", path: ready, headers: {} };
    const answer = await send(probe, Math.max(deadline - Date.now(), 1)).catch(() => undefined);
    if (answer && answer.status !== STILL_DEPLOYING) return {};
    await delay(POLL_MS);
  }
  return { error: `did not answer within ${timeoutMs / 1000}s` };
}

function run(line: string, timeoutMs: number): Promise<Reply> {
  return new Promise((resolve) => {
    const options = {
      env: environment(),
      timeout: timeoutMs,
      maxBuffer: MAX_BODY_BYTES,
      killSignal: "SIGKILL" as const,
    };
    const child = execFile("/bin/sh", ["-c", withPort(line)], options, (error, body, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === "number") resolve({ status, body, stderr });
      else resolve({ error: "it was killed, or printed over 4 MiB" });
    });
    child.stdin?.end();
  });
}

function carryOut(order: Order & { timeoutMs: number }): Promise<Reply> {
  if (order.do === "start") return start(order.line, order.ready, order.timeoutMs);
  if (order.do === "run") return run(order.line, order.timeoutMs);
  return send(order.request, order.timeoutMs, order.encoding);
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await carryOut(JSON.parse(line)).catch((error: Error) => ({
    error: error.name === "AbortError" ? "it was not answered in time" : error.message,
  }));
  process.stdout.write(jsonLine(reply));
}
process.exit();
