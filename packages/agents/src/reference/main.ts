/** The reference agent's process: a JSON line with a prompt comes in, and JSON lines of events go out. */
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { messageOf } from "@dhelix-e2e/fixtures/errors";
import { asObject, asString, type JsonObject } from "@dhelix-e2e/fixtures/json";
import OpenAI from "openai";
import { type LoopSettings, ReferenceLoop } from "./loop.ts";

function report(event: JsonObject): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

const settings: LoopSettings = JSON.parse(process.argv[2] ?? "");
const loop = new ReferenceLoop(new OpenAI(), process.env.OPENAI_MODEL ?? "", settings, report);
const sessionId = randomUUID();

for await (const line of createInterface({ input: process.stdin })) {
  try {
    report({ type: "result", sessionId, ...(await loop.turn(asString(asObject(JSON.parse(line)).prompt))) });
  } catch (error) {
    report({ type: "error", error: messageOf(error) });
  }
}
