// It asks for a name for the chat, and starts work without waiting for it. It asks again when a request fails.
import { setTimeout as sleep } from "node:timers/promises";
import { ask, askForTitle, main } from "./common.mjs";

await main({
  async askFirst(history) {
    if (history.length === 1) askForTitle(history[0].content);
    // So that the name is always asked for first.
    await sleep(300);
    return ask(history).catch(() => ask(history));
  },
});
process.exit(0);
