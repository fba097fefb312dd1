/** The files of an agent small enough to change in a test. `settings.json` beside it holds its wording and its bug. */
export function tinyAgent(folder: string, settings: object = {}) {
  return {
    [`${folder}/agent.yaml`]: {
      id: "tiny",
      command: ["node", "{dir}/main.mjs", "{prompt}"],
      tools: { sh: "run" },
    },
    [`${folder}/settings.json`]: { system: "Be brief.", effort: "high", ...settings },
    [`${folder}/main.mjs`]: `
      import { execSync } from "node:child_process";
      import { readFileSync } from "node:fs";
      const { system, effort, runsTwice } = JSON.parse(readFileSync(new URL("settings.json", import.meta.url)));
      const tools = [{ type: "function", function: { name: "sh", parameters: { properties: { command: {} } } } }];
      const messages = [{ role: "system", content: system }, { role: "user", content: process.argv[2] }];
      for (;;) {
        const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
          method: "POST",
          headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
          body: JSON.stringify({ model: "any", messages, tools, reasoning_effort: effort }),
        });
        const { message } = (await response.json()).choices[0];
        messages.push(message);
        if (!message.tool_calls) { console.log(message.content); break; }
        for (const call of message.tool_calls) {
          const run = () => execSync(JSON.parse(call.function.arguments).command, { encoding: "utf8" });
          if (runsTwice) run();
          messages.push({ role: "tool", tool_call_id: call.id, content: run() || "ok" });
        }
      }`,
  };
}

/** It fails for an agent that runs a command twice. */
export const ONCE_SUITE = {
  id: "once",
  turns: [
    {
      prompt: "Add one line to log.",
      steps: [{ run: "echo x >> log" }, { say: "Added." }],
      checks: [{ type: "command", run: 'test "$(cat log)" = x' }],
    },
  ],
};
