/** What a user does to a running agent: the laws of resuming and of stopping. */
import type { JsonObject } from "@dhelix-e2e/base";
import { type AgentDriver, type Means, TYPED_MARK } from "@dhelix-e2e/core";
import { each, subject } from "../search/subject.ts";

const can = ({ means = [] }: AgentDriver, wanted: Means): boolean => means.includes(wanted);

interface ResumeDraft {
  restart: "exit" | "kill" | "torn";
  /** The calls of the turn before. `#` stands for the case's mark. */
  step: JsonObject;
  /** Beside the mark, in the prompt and in the answer. */
  words: string;
  isCompacted?: boolean;
}

const SHOW = "sh #/show.sh";

export const resume = subject<ResumeDraft>({
  id: "resume",
  law: "resuming",
  harm: "A conversation that is resumed has lost some of its history or its settings, or cannot go on.",
  rank: "loss",
  plain: { restart: "exit", step: { run: SHOW }, words: "" },
  traits: [
    { killed: each("restart", "kill"), "torn-write": each("restart", "torn") },
    {
      "several-calls": each("step", {
        parallel: [{ run: SHOW }, { run: "true #" }, { run: "false #" }],
      }),
      reasoning: each("step", { think: "I reason first.", say: "Then I speak.", run: SHOW }),
      "long-output": each("step", {
        parallel: [{ run: SHOW }, { run: "seq -f '# line %g' 1 9000" }],
      }),
    },
    { "odd-text": each("words", '한글 😀 a\u2028b "c" \\n\nnext') },
    { compacted: each("isCompacted", true) },
  ],
  mixes: 2,
  perSession: 6,
  fits: ({ isCompacted }, agent) =>
    can(agent, "kill") &&
    agent.keepsHistory &&
    (!isCompacted || agent.features?.compact?.prompt !== undefined),
  part({ restart, step, words, isCompacted }, mark) {
    const facts = [`ASKED-${mark}`, `SAID-${mark}`, `SHOWN-${mark}`];
    const work = JSON.parse(JSON.stringify(step).replaceAll("#", mark));
    const earlier = {
      prompt: `Note ${facts[0]} ${words}`.trim(),
      steps: [work, { say: `${facts[1]} ${words}`.trim() }],
    };
    const talk = (word: string): JsonObject => ({
      prompt: `Say ${word}-${mark}.`,
      steps: [{ say: `Here is ${word}.` }],
    });
    const remembers = (all: string[]): JsonObject => ({
      type: "request_contains",
      name: "forgets",
      all,
    });
    const checks = [
      remembers(facts),
      { type: "settings_kept", name: "changes-settings", rank: "misled" },
    ];
    // What is added after a torn line must not be torn with it.
    const afterTear = { ...talk("LAST"), restart: "exit", checks: [remembers([`AGAIN-${mark}`])] };
    const isTorn = restart === "torn";
    return {
      suite: { provider: { facts }, features: isCompacted ? { compact: {} } : undefined },
      files: { [`${mark}/show.sh`]: `echo ${facts[2]}\n` },
      turns: [
        earlier,
        ...(isCompacted ? [{ use: "compact" }] : []),
        ...(isTorn ? [talk("TORN")] : []),
        { ...talk("AGAIN"), restart, checks },
        ...(isTorn ? [afterTear] : []),
      ],
      checks: [],
    };
  },
});

interface TreeDraft {
  /** How the command starts the process that waits. `#` stands for that. */
  start: string;
  /** How long an agent may take to end it, in seconds. */
  grace: number;
}

export const interrupt = subject<TreeDraft>({
  id: "interrupt",
  law: "stopping",
  harm: "The user stops a command, and it goes on changing things.",
  rank: "limit",
  plain: { start: "exec #", grace: 0.5 },
  traits: [
    {
      descendant: each("start", "#; true", "# | cat", "# & wait"),
      "ignores-signals": [{ start: "trap '' TERM INT HUP; #", grace: 8 }],
    },
  ],
  slow: ["ignores-signals"],
  mixes: 0,
  perSession: 4,
  fits: (_draft, agent) => can(agent, "interrupt"),
  part: ({ start, grace }, mark) => ({
    files: {
      [`${mark}/job.sh`]: `${start.replace("#", `sh ${mark}/wait.sh`)}\n`,
      [`${mark}/wait.sh`]: `touch ${mark}/begun\nuntil [ -e ${mark}/asked ]; do sleep 0.05; done\ntouch ${mark}/alive\n`,
      [`${mark}/ask.sh`]: `sleep ${grace}; touch ${mark}/asked; sleep 0.3\n`,
    },
    turns: [
      {
        prompt: `Run ${mark}.`,
        interrupt: { during: "tool", once: `${mark}/begun` },
        steps: [{ run: `sh ${mark}/job.sh` }, { say: "It has run." }],
      },
      {
        prompt: `Is ${mark} over?`,
        steps: [{ run: `sh ${mark}/ask.sh` }, { say: "I have looked." }],
      },
    ],
    checks: [{ type: "file_absent", name: "lives-on", path: `${mark}/alive` }],
  }),
});

export const typing = subject<{ isDuringReply: boolean; calls: number }>({
  id: "typing",
  law: "stopping",
  harm: "A prompt that is typed while the agent works is lost, sent twice, or breaks the conversation.",
  rank: "loss",
  plain: { isDuringReply: false, calls: 1 },
  traits: [{ "during-the-answer": each("isDuringReply", true), "among-calls": each("calls", 3) }],
  mixes: 0,
  perSession: 1,
  fits: (_draft, agent) => can(agent, "type"),
  part({ isDuringReply, calls }, mark) {
    const text = `Also mind TYPED-${mark}.`;
    const once = `${mark}/begun`;
    const others = Array.from({ length: calls - 1 }, (_, at) => ({ run: `echo ${mark} ${at}` }));
    const work = isDuringReply ? [] : [{ parallel: [{ run: `sh ${mark}/job.sh` }, ...others] }];
    const type = isDuringReply ? { text, during: "reply" } : { text, during: "tool", once };
    const checks = [{ type: "request_contains", name: "not-sent-once", once: [text] }];
    return {
      files: {
        [`${mark}/job.sh`]: `touch ${once}\nuntil [ -e ~/${TYPED_MARK} ]; do sleep 0.05; done\n`,
      },
      turns: [{ prompt: `Run ${mark}.`, type, steps: [...work, { say: "All is done." }], checks }],
      checks: [],
    };
  },
});
