// Before its first piece of work it asks, with no tools, for a name for the chat.
import { ask, askForTitle, main } from "./common.mjs";

await main({
  async askFirst(history) {
    if (history.length === 1) await askForTitle(history[0].content);
    return ask(history);
  },
});
