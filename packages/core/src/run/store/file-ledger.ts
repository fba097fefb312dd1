import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asObject, parseJson } from "@dhelix-e2e/base/json";
import { MemoryLedger, type Spend } from "../../domain/spend.ts";

/** Keeps what a run has spent in its folder, so that resuming it does not renew its budget. */
export class FileLedger extends MemoryLedger {
  private readonly path: string;

  constructor(runDir: string) {
    super();
    this.path = join(runDir, "spend.jsonl");
    for (const line of existsSync(this.path) ? readFileSync(this.path, "utf8").split("\n") : []) {
      const { sessionId, tokens, costUsd } = asObject(parseJson(line));
      if (typeof sessionId === "string") {
        void super.add(sessionId, { tokens: Number(tokens), costUsd: Number(costUsd) });
      }
    }
  }

  override add(sessionId: string, spend: Spend): Promise<void> {
    // The break comes first, in case a crash left half a line.
    appendFileSync(this.path, `\n${JSON.stringify({ v: 1, sessionId, ...spend })}`);
    return super.add(sessionId, spend);
  }
}
