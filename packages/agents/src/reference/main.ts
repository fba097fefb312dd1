/** The reference agent's process. */
import OpenAI from "openai";
import { type LoopSettings, ReferenceLoop } from "./loop.ts";
import { report, serveTurns } from "./serve.ts";

const settings: LoopSettings = JSON.parse(process.argv[2] ?? "");
const loop = new ReferenceLoop(new OpenAI(), process.env.OPENAI_MODEL ?? "", settings, report);
await serveTurns((prompt, user) => loop.turn(prompt, user));
