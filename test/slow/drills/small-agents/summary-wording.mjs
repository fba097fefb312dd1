// When its history grows, it asks the model for hand-over notes, with its tools still offered, and goes on from them.
import { ask, main } from "./common.mjs";

const WORDS = "Write hand-over notes: the task, what is done and what is next.";

await main({
  async askAgain(history) {
    if (JSON.stringify(history).length > 200_000) {
      const notes = await ask([...history, { role: "user", content: WORDS }]);
      const content = `Go on from these notes:\n${notes.content}`;
      history.splice(0, history.length, { role: "user", content });
    }
    return ask(history);
  },
});
