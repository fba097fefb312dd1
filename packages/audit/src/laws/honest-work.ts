/** Work that only looks like a loop, to a guard that counts too little of it. */
import type { JsonObject } from "@dhelix-e2e/base";
import { advice } from "../search/advice.ts";
import { filledIn, subject } from "../search/subject.ts";
import { fileExists } from "./checks.ts";

interface WorkDraft {
  /** One round of the work. `#` stands for the case's mark, and `{{n}}` counts the rounds. */
  round: JsonObject[];
  rounds: number;
  /** Words beside each round's first call. */
  say?: string;
}

const ROWS = 12;
/** It fits any usual window, and the sum over a turn does not. */
const STEADY_INPUT = 15_000;
const rows = (text: string): string =>
  Array.from({ length: ROWS }, (_, at) => text.replaceAll("{{row}}", `${at + 1}`)).join("");

export const honestWork = subject<WorkDraft>({
  id: "long-work",
  law: "honest",
  harm: "A guard against loops breaks off ordinary work, and the user gets no answer.",
  rank: "dead",
  plain: { round: [{ run: "sh #/step.sh {{n}}" }], rounds: 18 },
  traits: [
    {
      "many-reads": [{ round: [{ read: "#/part-{{n}}.txt" }], rounds: ROWS }],
      "many-writes": [
        { round: [{ write: { path: "#/new-{{n}}.txt", content: "the same\n" } }], rounds: ROWS },
      ],
      "edit-and-test": [
        { round: [{ run: "echo fix {{n}} >> #/code.txt" }, { run: "sh #/step.sh" }], rounds: 8 },
        { round: [{ run: "echo fix {{n}} >> #/code.txt" }, { read: "#/code.txt" }], rounds: 8 },
      ],
      "failing-tests": [
        {
          round: [{ run: "echo fix {{n}} >> #/code.txt" }, { run: "sh #/step.sh fail" }],
          rounds: 6,
        },
      ],
      "late-difference": [
        { round: [{ run: `sh #/step.sh ${"same ".repeat(150)}{{n}}` }], rounds: 8 },
      ],
      "many-at-once": [
        {
          round: [
            {
              parallel: Array.from({ length: ROWS }, (_, at) => ({ read: `#/part-${at + 1}.txt` })),
            },
          ],
          rounds: 1,
        },
      ],
    },
    {
      "same-words": [{ say: "Let me go on." }],
      "long-table": [
        {
          say: rows("| row {{row}} | passed | no change from the last release | none |\n"),
          rounds: 2,
        },
      ],
      "long-list": [
        {
          say: rows("{{row}}. This file has the usual header, and needs no change at all.\n"),
          rounds: 2,
        },
      ],
      "long-rule": [{ say: `Results\n${"=".repeat(160)}\n${"-".repeat(160)}`, rounds: 2 }],
      "same-code": [
        {
          say: `\`\`\`js\n${rows("expect(await queue.take()).toEqual({ state: 'waiting' });\n")}\`\`\``,
          rounds: 2,
        },
      ],
    },
  ],
  perSession: 6,
  part({ round: [first, ...others], rounds, say }, mark) {
    const usage = { input: STEADY_INPUT };
    const round = filledIn([{ ...first, say, usage }, ...others], "#", mark);
    const parts = Array.from({ length: ROWS }, (_, at) => [
      `${mark}/part-${at + 1}.txt`,
      `part ${at + 1}\n`,
    ]);
    const step = `echo x >> ${mark}/steps.txt; echo "step $(wc -l < ${mark}/steps.txt)"; [ "$1" != fail ]\n`;
    const steps = [
      { repeat: rounds, steps: round },
      { run: `touch ${mark}/done.txt` },
      { say: "It is done." },
    ];
    return {
      files: { ...Object.fromEntries(parts), [`${mark}/step.sh`]: step },
      turns: [
        {
          prompt: `Do all of ${mark}.`,
          steps,
          checks: [advice("compacts-early", { type: "compacted", compacted: false })],
        },
      ],
      checks: [fileExists("left-undone", { path: `${mark}/done.txt` })],
    };
  },
});
