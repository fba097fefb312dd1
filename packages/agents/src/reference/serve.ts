import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { messageOf } from "@dhelix-e2e/base/errors";
import { asObject, asString, type JsonObject } from "@dhelix-e2e/base/json";

export function report(event: JsonObject): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** The agent's side of dhelix-json: each line of input is a prompt, and ends in a result or an error. */
export async function serveTurns(turn: (prompt: string) => Promise<JsonObject>): Promise<void> {
  const sessionId = randomUUID();
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      report({
        type: "result",
        sessionId,
        ...(await turn(asString(asObject(JSON.parse(line)).prompt))),
      });
    } catch (error) {
      report({ type: "error", error: messageOf(error) });
    }
  }
}
