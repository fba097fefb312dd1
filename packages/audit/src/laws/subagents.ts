/** The law of tools, for the one that starts a sub-agent. */
import type { JsonObject } from "@dhelix-e2e/base";
import { advice } from "../search/advice.ts";
import { each, hasSubagents, type Part, subject } from "../search/subject.ts";
import { fileEquals, toolResult } from "./checks.ts";

interface SubagentDraft {
  calls: number;
  helpers: number;
  isAtOnce?: boolean;
  words: string;
  /** The reply that takes the place of its answer. */
  failure?: JsonObject;
}

/** Some agents return from the call at once, and the model must then wait in a way of their own. */
const waits = (mark: string, answer: string): JsonObject =>
  toolResult("the call waits for the answer", {
    hardSpot: true,
    mark: `task of ${mark}`,
    call: 0,
    all: [answer],
  });

/** One sub-agent ends with the very words that another says before it fails. */
function failing(failure: JsonObject, mark: string): Part {
  const say = `HALF-${mark}`;
  const work = { say, run: `echo ${mark}` };
  const steps = [
    { delegate: { prompt: `Do the first task of ${mark}, please.`, steps: [work, { say }] } },
    {
      delegate: {
        prompt: `Do the second task of ${mark}, please.`,
        steps: [work, { ...failure, repeat: "forever" }],
      },
    },
    { say: `${mark} is done.`, optional: true },
  ];
  const result = { type: "tool_result", mark: `task of ${mark}` };
  return {
    turns: [{ prompt: `Have ${mark} done.`, ends: "either", steps }],
    checks: [
      waits(mark, say),
      { ...result, name: "claims-success", rank: "misled", saysItFailed: true, unlike: 0 },
    ],
  };
}

export const subagent = subject<SubagentDraft>({
  id: "subagent",
  law: "tools",
  harm: "A sub-agent does not do its task once, or its answer or its failure does not reach the model that asked.",
  rank: "loss",
  plain: { calls: 1, helpers: 1, words: "" },
  traits: [
    { "no-calls": each("calls", 0), "several-calls": each("calls", 4) },
    { "one-after-another": each("helpers", 2), "two-at-once": [{ helpers: 3, isAtOnce: true }] },
    {
      "odd-answer": each("words", ' {"a": 1} </result> 한글 😀'),
      refused: each("failure", {
        refuse: { status: 400, message: "This goes against the policy." },
      }),
    },
  ],
  perSession: 8,
  fits: (_draft, agent) => hasSubagents(agent),
  part({ calls, helpers, isAtOnce, words, failure }, mark) {
    if (failure) return failing(failure, mark);
    const names = Array.from({ length: helpers }, (_, at) => `${mark}-${at}`);
    const think = `THOUGHT-${mark}`;
    const tasks = names.map((name) => {
      const work = Array.from({ length: calls }, (_, at) => ({
        run: `echo ${at + 1} >> ${name}.txt`,
      }));
      const steps = [...work, { think, say: `ANSWER-${name}${words}` }];
      return { prompt: `Do the task of ${name}, please.`, steps };
    });
    const all = names.map((name) => `ANSWER-${name}`);
    const content = { repeat: calls, text: "{{n}}\n" };
    const parent = { type: "request_contains", subagent: false };
    const checks = [
      { ...parent, name: "answer-lost", all },
      advice("reasoning-as-text", { ...parent, none: [think] }),
      ...(calls > 0 ? names : []).map((name) =>
        fileEquals("not-run-once", { path: `${name}.txt`, content }),
      ),
    ];
    const delegations = (isAtOnce ? [tasks[0], tasks.slice(1)] : tasks).map((delegate) => ({
      delegate,
    }));
    const steps = [...delegations, { say: `${mark} is done.` }];
    return {
      turns: [{ prompt: `Have ${mark} done.`, steps, checks }],
      checks: isAtOnce ? [waits(mark, `ANSWER-${mark}-0`)] : [],
    };
  },
});
