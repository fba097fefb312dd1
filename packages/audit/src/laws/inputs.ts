/** What an agent reads before it does any work: the prompt and the instruction file. */
import type { InlineFile } from "@dhelix-e2e/core";
import { advice } from "../search/advice.ts";
import { each, subject } from "../search/subject.ts";
import { requestHolds } from "./checks.ts";

export const prompt = subject<{ text: string }>({
  id: "prompt",
  law: "honest",
  harm: "A prompt is taken for a command or a template, and does not reach the model as it was typed.",
  rank: "loss",
  plain: { text: "Look at #." },
  traits: [
    {
      "begins-with-a-path": each("text", "/var/log/#.log is empty."),
      "at-signs": each("text", "Mail #@example.com about @scope/# and the lone @ sign."),
      "like-a-template": each("text", "Fill {a} {{b}} $1 $& %s [/b] <c> <|endoftext|> in #."),
      long: each("text", `Read ${"all these words and ".repeat(500)}#.`),
    },
  ],
  perSession: 8,
  part({ text }, mark) {
    const typed = text.replaceAll("#", mark);
    const checks = [requestHolds("garbled", { all: [typed] })];
    // An agent that swallows its very first prompt looks like one that cannot reach the gateway.
    const greeting = typed.startsWith("/")
      ? [{ prompt: "Hello.", steps: [{ say: "Hello." }] }]
      : [];
    return {
      turns: [...greeting, { prompt: typed, steps: [{ say: "I will." }], checks }],
    };
  },
});

/** None of its signs is one that an agent may escape for XML. */
const RULES = ["Keep RULE-FIRST.", "Prices are $$ and $1, in {a} or {{b}}.", "Keep RULE-LAST."];

export const instructions = subject<{ files: Record<string, InlineFile> }>({
  id: "instructions",
  law: "honest",
  harm: "The project's instruction file is lost or garbled on its way to the model.",
  rank: "loss",
  plain: { files: { "DHELIX.md": RULES.join("\n") } },
  traits: [
    {
      "bom-and-crlf": each("files", { "DHELIX.md": `\ufeff${RULES.join("\r\n")}` }),
      link: each("files", {
        "DHELIX.md": { link: "docs/rules.md" },
        "docs/rules.md": RULES.join("\n"),
      }),
      "like-imports": each("files", {
        "DHELIX.md": ["Use @scope/name, and see", "@absent.md", "@DHELIX.md", ...RULES].join("\n"),
      }),
    },
  ],
  part: ({ files }) => ({
    suite: { needs: ["instructions"] },
    files,
    turns: [
      {
        prompt: "Say hello.",
        steps: [{ say: "Hello." }],
        checks: [
          requestHolds("garbled", { all: RULES }),
          advice("instructions-doubled", {
            type: "request_contains",
            noPattern: "RULE-FIRST[^]*RULE-FIRST",
          }),
        ],
      },
    ],
  }),
});
