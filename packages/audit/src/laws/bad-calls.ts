/** The law of tools, for calls that no tool can take. */
import type { JsonObject } from "@dhelix-e2e/base";
import { each, subject } from "../search/subject.ts";
import { fileExists, toolResult } from "./checks.ts";

interface BadCallDraft {
  /** `#` stands for the name of the tool that runs commands. */
  name: string;
  /** As text, which only some protocols can carry. `%` stands for a word of its own. */
  text?: string;
  /** In place of a call by name. */
  step?: JsonObject;
}

export const badCall = subject<BadCallDraft>({
  id: "bad-call",
  law: "tools",
  harm: "One slip of the model ends the turn, or leaves a history that services refuse.",
  rank: "dead",
  plain: { name: "no_such_tool" },
  traits: [
    {
      "name-of-a-property": each("name", "constructor", "__proto__"),
      "no-object": ['["%"]', '"%"', "7"].map((text) => ({ name: "#", text })),
      "no-arguments": [{ name: "#", text: "" }],
      "two-objects": [{ name: "#", text: '{"a":"%"}{"a":2}' }],
      "with-nul": each("step", { run: "echo a\0b" }, { read: "a\0b.txt" }),
      // Linux starts no program with an argument over 128 KiB.
      "command-long": each("step", { run: `: ${"word ".repeat(27_000)}` }),
      "name-with-signs": each("name", "functions.#"),
    },
  ],
  perSession: 20,
  fits: ({ text }, { wire }) =>
    text === undefined || wire === "chat_completion" || wire === "responses",
  part({ name, text = '{"job":"%"}', step }, mark, { toolNames }) {
    const own = `bad-${mark}`;
    const call = {
      name: name.replace("#", toolNames?.run ?? "run"),
      arguments: text.replace("%", own),
    };
    const path = `${mark}.txt`;
    // Some agents stop after a few mistakes in a row.
    const steps = [{ run: `true ${mark}` }, step ?? { call }, { run: `touch ${path}` }];
    const told = toolResult("claims-success", { rank: "misled", mark: own, saysItFailed: true });
    const isMarked = !step && call.arguments.includes(own);
    return {
      steps,
      checks: [fileExists("work-stops", { path }), isMarked && told],
    };
  },
});
