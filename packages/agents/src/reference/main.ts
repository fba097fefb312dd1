/** The reference agent's process. */
import OpenAI from "openai";
import { ReferenceLoop } from "./loop.ts";
import { Model } from "./model.ts";
import { report, serveTurns } from "./serve.ts";
import { readSettings } from "./settings.ts";

const settings = readSettings(process.argv[2] ?? "", process.env);
const model = new Model(new OpenAI(), process.env.OPENAI_MODEL ?? "", settings);
const loop = new ReferenceLoop(model, settings, report);
await serveTurns((prompt, user) => loop.turn(prompt, user));
