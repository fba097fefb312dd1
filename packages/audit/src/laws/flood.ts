/** The law of tools, for far more output than any window holds, through each tool. */
import type { JsonObject } from "@dhelix-e2e/base";
import type { LongText } from "@dhelix-e2e/core";
import { advice } from "../search/advice.ts";
import { each, subject } from "../search/subject.ts";
import { toolResult } from "./checks.ts";

/** At four characters to a token, this fills a window of 200,000. */
const WHOLE_WINDOW = 800_000;
/** An agent may cut only what does not fit, and so let one result take a third of that. */
const LARGE = 250_000;

interface FloodDraft {
  tool: "run" | "read" | "search" | "mcp";
  /** What follows the command. */
  line: string;
  isOneLine: boolean;
  fitsWindow?: boolean;
}

export const flood = subject<FloodDraft>({
  id: "flood",
  law: "tools",
  harm: "One result is larger than a usual window, so the request is refused or costs a whole window's tokens.",
  rank: "dead",
  plain: { tool: "run", line: "", isOneLine: false },
  traits: [
    {
      stderr: each("line", " >&2"),
      "from-a-failure": each("line", "; false"),
      "by-a-read": each("tool", "read"),
      "by-a-search": each("tool", "search"),
      "by-a-server": each("tool", "mcp"),
    },
    { "one-line": each("isOneLine", true), "just-fits": each("fitsWindow", true) },
  ],
  pairs: ["by-a-read", "by-a-search"].map((trait) => [trait, "one-line"]),
  perSession: 10,
  fits: ({ tool }, { features, toolNames }) =>
    (tool === "mcp" ? features?.mcp : tool === "run" || toolNames?.[tool]) !== undefined,
  part({ tool, line, isOneLine, fitsWindow }, mark) {
    const path = `${mark}/big.txt`;
    const row = `find_${mark} ${"and so on ".repeat(90)}{{n}}`;
    const text: LongText = {
      repeat: fitsWindow ? 300 : 1000,
      text: row + (isOneLine ? " " : "\n"),
    };
    const name = `dump_${mark}`;
    const steps: Record<FloodDraft["tool"], JsonObject> = {
      run: { run: `cat ${path}${line}` },
      read: { read: path },
      search: { search: `find_${mark}` },
      mcp: { mcp: { tool: name, arguments: { job: mark } } },
    };
    const inputSchema = { type: "object", properties: { job: { type: "string" } } };
    return {
      ...(tool === "mcp"
        ? { suite: { features: { mcp: { tools: [{ name, inputSchema, result: text }] } } } }
        : { files: { [path]: text } }),
      steps: [steps[tool]],
      checks: [
        toolResult("sent-whole", { maxLength: WHOLE_WINDOW }),
        advice("large-result", { type: "tool_result", maxLength: LARGE }),
      ],
    };
  },
});
