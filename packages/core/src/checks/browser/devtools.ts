/**
 * Chromium in a sandbox, driven over its standard streams. Pages are the agent's code, so the browser is confined like
 * the rest of it, and has no port and no network.
 */
import { EventEmitter } from "node:events";
import { asObject, asString, type JsonObject, parseJson } from "@dhelix-e2e/base/json";
import { lastLines, OutputTail } from "../../sandbox/command.ts";
import type { ConfinedProcess, Sandbox } from "../../sandbox/sandbox.ts";

const ANSWER_TIMEOUT_MS = 90_000;

/** Chromium reads commands from descriptor 3, and answers on 4. */
const OVER_STANDARD_STREAMS = 'exec "$@" --user-data-dir="$HOME/browser" 3<&0 4>&1 1>&2 </dev/null';

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  // Its own sandbox needs powers that ours has taken away.
  "--no-sandbox",
  "--no-zygote",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--disable-extensions",
  "--disable-background-networking",
  "--disable-component-update",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--window-size=1280,900",
];

/** The browser refused a command, stopped answering, or ended. */
export class BrowserError extends Error {}

export class DevTools {
  readonly events = new EventEmitter();
  private readonly process: ConfinedProcess;
  private readonly waiting = new Map<number, (message: JsonObject) => void>();
  private readonly log = new OutputTail(4096);
  private lastId = 0;
  private unread = "";
  private ending: JsonObject | undefined;

  constructor(sandbox: Sandbox, program: string) {
    const command = ["/bin/sh", "-c", OVER_STANDARD_STREAMS, "sh", program, ...FLAGS];
    this.process = sandbox.spawn({ command, interactive: true });
    this.process.stdin?.on("error", () => undefined);
    this.process.stdout.setEncoding("utf8").on("data", (text: string) => this.receive(text));
    this.process.stderr.setEncoding("utf8").on("data", (text: string) => this.log.push(text));
    this.process.exited.then(({ description }) => {
      const ending = { error: { message: `it ${description}: ${lastLines(this.log.text, 1)}` } };
      this.ending = ending;
      for (const settle of this.waiting.values()) settle(ending);
    });
  }

  /** Rejects with BrowserError. */
  async send(method: string, params: JsonObject = {}, sessionId?: string): Promise<JsonObject> {
    const id = ++this.lastId;
    const answered = new Promise<JsonObject>((settle) => this.waiting.set(id, settle));
    const giveUp = (): void =>
      this.waiting.get(id)?.({ error: { message: "it stopped answering" } });
    const timer = setTimeout(giveUp, ANSWER_TIMEOUT_MS);
    this.process.stdin?.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = this.ending ?? (await answered);
    clearTimeout(timer);
    this.waiting.delete(id);
    if (error) throw new BrowserError(asString(asObject(error).message));
    return asObject(result);
  }

  async close(): Promise<void> {
    await this.process.kill();
  }

  private receive(text: string): void {
    const parts = (this.unread + text).split("\0");
    this.unread = parts.pop() ?? "";
    for (const message of parts.map((part) => asObject(parseJson(part)))) {
      if (typeof message.id === "number") this.waiting.get(message.id)?.(message);
      else this.events.emit(`${message.sessionId} ${message.method}`, asObject(message.params));
    }
  }
}
