/** The harness and the relay talk one JSON line at a time. No expectation is among what they say. */
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { jsonLine, parseJson, shipped } from "@dhelix-e2e/base";
import { type ConfinedProcess, OutputTail, type Sandbox } from "@dhelix-e2e/sandbox";
import * as z from "zod";

const ORDER_TIMEOUT_MS = 60_000;
/** The relay keeps time itself; this is for one that the project's code has stopped. */
const GRACE_MS = 15_000;

export interface HttpRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export type Order =
  | { do: "start"; line: string; ready: string }
  | { do: "request"; request: HttpRequest; encoding?: "base64" }
  | { do: "run"; line: string };

const replySchema = z.object({
  /** Why the order could not be carried out. */
  error: z.string().optional(),
  /** An HTTP status, or a command's exit code. */
  status: z.number().optional(),
  headers: z.record(z.string(), z.union([z.string(), z.array(z.string())]).optional()).optional(),
  /** A response's body, or a command's standard output. */
  body: z.string().optional(),
  stderr: z.string().optional(),
});
export type Reply = z.infer<typeof replySchema>;

/** The harness's end of the relay. It shares a sandbox with the project, so its replies are untrusted. */
export class RelayClient {
  /** What the server printed. */
  readonly log = new OutputTail(64 * 1024);
  private readonly process: ConfinedProcess;
  private readonly replies: AsyncIterator<string>;

  constructor(sandbox: Sandbox, cwd: string) {
    const program = readFileSync(shipped("dist", "agents", "acceptance-relay.mjs"), "utf8");
    const command = ["node", "--input-type=module", "-e", program];
    this.process = sandbox.spawn({ command, cwd, interactive: true });
    this.log.follow(this.process.stderr);
    this.replies = createInterface({ input: this.process.stdout })[Symbol.asyncIterator]();
  }

  async ask(order: Order, timeoutMs: number = ORDER_TIMEOUT_MS): Promise<Reply> {
    const timer = setTimeout(() => this.process.kill(), timeoutMs + GRACE_MS);
    this.process.stdin?.write(jsonLine({ ...order, timeoutMs }));
    const ended = this.process.exited.then(() => undefined);
    const next = await Promise.race([this.replies.next(), ended]);
    clearTimeout(timer);
    const { data } = replySchema.safeParse(parseJson(next?.value ?? ""));
    return data ?? { error: "its processes were stopped" };
  }

  async close(): Promise<void> {
    await this.process.kill();
  }
}
