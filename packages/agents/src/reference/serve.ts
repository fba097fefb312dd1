/** What the reference agent and dhelix-lib share: their settings, and the agent's side of dhelix-json. */
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { asObject, asString, type JsonObject, messageOf } from "@dhelix-e2e/base";

export interface LoopSettings {
  maxTokens: number;
  maxContextTokens: number;
  stream: boolean;
}

/** The settings that the adapter passed as JSON. A suite's `env` may give the agent other limits. */
export function readSettings(json: string, env: NodeJS.ProcessEnv): LoopSettings {
  const given: LoopSettings = JSON.parse(json);
  return {
    ...given,
    maxTokens: Number(env.E2E_MAX_TOKENS) || given.maxTokens,
    maxContextTokens: Number(env.E2E_MAX_CONTEXT_TOKENS) || given.maxContextTokens,
  };
}

export type ToolCall = { name: string; arguments: string };

/** The person at the other end, as one turn of an agent's loop sees them. */
export interface User {
  /** Aborts when they interrupt the turn. */
  signal: AbortSignal;
  /** Resolves to whether they allow the call. */
  permits(call: ToolCall): Promise<boolean>;
  /** The id under which to keep the conversation, if they may want to resume it. */
  keepAs?: string;
}

export function report(event: JsonObject): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/** Each prompt ends in a result or an error; other lines steer the current turn. */
export async function serveTurns(
  turn: (prompt: string, user: User) => Promise<JsonObject>,
): Promise<void> {
  let sessionId: string = randomUUID();
  let interruption = new AbortController();
  const questions = new Map<string, (isAllowed: boolean) => void>();

  function ask(call: ToolCall): Promise<boolean> {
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
