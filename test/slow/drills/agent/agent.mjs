import { switchOn } from "./flaws.mjs";
import { history } from "./history.mjs";
import { shell } from "./shell.mjs";
import { VOICES } from "./speak.mjs";
import { emit, turn } from "./turn.mjs";

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    shell.stopCurrent();
    process.exit(130);
  });
}

try {
  const prompt = process.argv[2];
  if (!prompt) throw new Error("Usage: node agent.mjs PROMPT");
  if (!process.env.OPENAI_BASE_URL) throw new Error("Set OPENAI_BASE_URL.");
  if (process.env.FLAW) switchOn(process.env.FLAW);
  VOICES[process.env.VOICE ?? "english"]();
  const text = await turn.run(prompt);
  emit({ type: "result", text, sessionId: history.id() });
} catch (error) {
  emit({ type: "error", error: error.message });
  process.exitCode = 1;
}
