import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseJson, shipped } from "@dhelix-e2e/base";
import { type ConfinedProcess, OutputTail, type Sandbox } from "@dhelix-e2e/sandbox";
import * as z from "zod";
import type { Order, Reply } from "./messages.ts";

/** The relay keeps time itself; this is for one that the project's code has stopped. */
const GRACE_MS = 15_000;

const replySchema = z.object({
  error: z.string().optional(),
  status: z.number().optional(),
  headers: z.record(z.string(), z.union([z.string(), z.array(z.string())])).optional(),
  body: z.string().optional(),
  stderr: z.string().optional(),
});

/** The harness's end of the relay. It shares a sandbox with the project, so its replies are untrusted. */
export class RelayClient {
  /** What the server printed. */
  readonly log = new OutputTail(64 * 1024);
  private readonly process: ConfinedProcess;
  private readonly replies: AsyncIterator<string>;

  constructor(sandbox: Sandbox, cwd: string) {
    const program = readFileSync(shipped("dist", "agents", "acceptance-relay.mjs"), "utf8");
    this.process = sandbox.spawn({
      command: ["node", "--input-type=module", "-e", program],
      cwd,
      interactive: true,
    });
    this.process.stderr.setEncoding("utf8").on("data", (text: string) => this.log.push(text));
    this.process.stdin?.on("error", () => undefined);
    this.replies = createInterface({ input: this.process.stdout })[Symbol.asyncIterator]();
  }

  async ask(order: Order): Promise<Reply> {
    const timer = setTimeout(() => this.process.kill(), order.timeoutMs + GRACE_MS);
    this.process.stdin?.write(`${JSON.stringify(order)}\n`);
    const next = await Promise.race([
      this.replies.next(),
      this.process.exited.then(() => undefined),
    ]);
    clearTimeout(timer);
    return (
      replySchema.safeParse(parseJson(next?.value ?? "")).data ?? {
        error: "its processes were stopped",
      }
    );
  }

  async close(): Promise<void> {
    await this.process.kill();
  }
}
