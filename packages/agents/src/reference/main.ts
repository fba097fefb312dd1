/** The reference agent's process. */
import { ReferenceLoop } from "./loop.ts";
import { Model } from "./model.ts";
import { readSettings, serveTurns } from "./serve.ts";

const settings = readSettings(process.argv[2] ?? "", process.env);
const loop = new ReferenceLoop(new Model(settings), settings);
await serveTurns((prompt, user) => loop.turn(prompt, user));
