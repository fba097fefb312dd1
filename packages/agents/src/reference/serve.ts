import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { asObject, asString, type JsonObject, messageOf } from "@dhelix-e2e/base";
import type { User } from "./user.ts";

export function report(event: JsonObject): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** The agent's side of dhelix-json. Each prompt ends in a result or an error; other lines steer the current turn. */
export async function serveTurns(
  turn: (prompt: string, user: User) => Promise<JsonObject>,
): Promise<void> {
  let sessionId: string = randomUUID();
  let interruption = new AbortController();
  const questions = new Map<string, (isAllowed: boolean) => void>();

  function ask(call: { name: string; arguments: string }): Promise<boolean> {
    const id = randomUUID();
    report({ type: "permission", id, name: call.name, arguments: call.arguments });
    return new Promise((resolve) => questions.set(id, resolve));
  }

  async function play(line: JsonObject): Promise<void> {
    sessionId = asString(line.resume) || sessionId;
    interruption = new AbortController();
    const keepAs = line.keep === true ? sessionId : undefined;
    // The id must be known before the turn ends, because the turn may never end.
    if (keepAs) report({ type: "session", sessionId });
    const permits = line.ask === true ? ask : async (): Promise<boolean> => true;
    try {
      const user = { signal: interruption.signal, permits, keepAs };
      report({ type: "result", sessionId, ...(await turn(asString(line.prompt), user)) });
    } catch (error) {
      report({ type: "error", error: messageOf(error) });
    }
  }

  let playing = Promise.resolve();
  for await (const text of createInterface({ input: process.stdin })) {
    const line = asObject(JSON.parse(text));
    if (line.type === "interrupt") {
      interruption.abort();
      for (const answer of questions.values()) answer(false);
    } else if (line.type === "permission") {
      questions.get(asString(line.id))?.(line.allow === true);
    } else {
      playing = playing.then(() => play(line));
    }
  }
  await playing;
}
