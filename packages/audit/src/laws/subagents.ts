/** The law of tools, for the one that starts a sub-agent. */
import { each, subject } from "../search/subject.ts";

export const subagent = subject<{ calls: number; helpers: number; words: string }>({
  id: "subagent",
  law: "tools",
  harm: "A sub-agent does not do its task once, or its answer does not reach the model that asked.",
  rank: "loss",
  plain: { calls: 1, helpers: 1, words: "" },
  traits: [
    { "no-calls": each("calls", 0), "several-calls": each("calls", 4) },
    { "one-after-another": each("helpers", 2) },
    { "odd-answer": each("words", ' {"a": 1} </result> 한글 😀') },
  ],
  mixes: 0,
  perSession: 8,
  fits: (_draft, agent) => agent.toolNames?.delegate !== undefined,
  part({ calls, helpers, words }, mark) {
    const names = Array.from({ length: helpers }, (_, at) => `${mark}-${at}`);
    const delegations = names.map((name) => {
      const work = Array.from({ length: calls }, (_, at) => ({
        run: `echo ${at + 1} >> ${name}.txt`,
      }));
      const steps = [...work, { say: `ANSWER-${name}${words}` }];
      return { delegate: { prompt: `Do the task of ${name}, please.`, steps } };
    });
    const all = names.map((name) => `ANSWER-${name}`);
    const content = { repeat: calls, text: "{{n}}\n" };
    const checks = [
      { type: "request_contains", name: "answer-lost", subagent: false, all },
      ...(calls > 0 ? names : []).map((name) => ({
        type: "file_equals",
        name: "not-run-once",
        path: `${name}.txt`,
        content,
      })),
    ];
    const steps = [...delegations, { say: `${mark} is done.` }];
    return { turns: [{ prompt: `Have ${mark} done.`, steps, checks }], checks: [] };
  },
});
