/** Whatever a conversation holds, it goes on after it is resumed, compacted or handed to another model. */
import type { JsonObject } from "@dhelix-e2e/base";
import { type AgentDriver, missingFeature, missingMeans, type UserTurn } from "@dhelix-e2e/core";
import { advice } from "../search/advice.ts";
import { each, filledIn, type Part, type Subject, subject } from "../search/subject.ts";
import { requestHolds } from "./checks.ts";
import { PIXEL } from "./files.ts";
import { longHistory } from "./overflow.ts";

interface HistoryDraft {
  /** The calls of the first turn. `#` stands for the case's mark. */
  step: JsonObject & { think?: string };
  /** Beside the mark, in the prompt and in the answer. */
  words: string;
  /** A turn that goes wrong after it. */
  mishap?: JsonObject & UserTurn;
  /** The user's commands that follow. */
  uses: readonly ("compact" | "changeModel")[];
  restart?: "exit" | "kill" | "torn";
}

const SHOW = { run: "sh #/show.sh" };
const FILE_RULE = "RULE-OF-THE-FILE";
const FILL_TOLD = { type: "usage_reported", name: "wrong-fill", rank: "misled", of: "context" };
const FEATURES = { compact: {}, changeModel: { to: "gpt-4o" } };

const PASTS: Subject<HistoryDraft>["traits"] = [
  {
    "several-calls": each("step", { parallel: [SHOW, { run: "true #" }, { run: "false #" }] }),
    reasoning: each("step", { think: "I reason about # first.", say: "Then I speak.", ...SHOW }),
    "long-output": each("step", { parallel: [SHOW, { run: "seq -f '# line %g' 1 9000" }] }),
    image: each("step", { parallel: [{ read: "#/photo.png" }, SHOW] }),
  },
  { "odd-text": each("words", '한글 😀 a\u2028b "c" \\n\nnext') },
  {
    "failed-turn": each("mishap", {
      ends: "either",
      faults: [
        { at: 1, step: { refuse: { status: 400, message: "This goes against the policy." } } },
      ],
      steps: [{ run: "true #" }, { say: "It has run." }],
    }),
    "killed-at-work": each("mishap", {
      kill: { during: "tool", once: "#/begun" },
      steps: [{ run: "printf 'PAID-%s' #" }, { run: "sh #/wait.sh" }, { say: "It has run." }],
    }),
    interrupted: each("mishap", {
      interrupt: { during: "tool", once: "#/begun" },
      steps: [{ run: "sh #/wait.sh" }, { say: "It has run." }],
    }),
  },
];

const featuresOf = ({ uses }: HistoryDraft): Partial<typeof FEATURES> =>
  Object.fromEntries(uses.map((name) => [name, FEATURES[name]]));

const fits = (draft: HistoryDraft, agent: AgentDriver): boolean =>
  agent.keepsHistory &&
  !missingMeans([draft.mishap ?? {}, draft], agent.means) &&
  !missingFeature(
    { features: featuresOf(draft), turns: draft.uses.map((use) => ({ use, prompt: "" })) },
    agent,
  );

function part(draft: HistoryDraft, mark: string): Part {
  const { restart, words, uses } = draft;
  const { step, mishap } = filledIn(draft, "#", mark);
  const facts = [`ASKED-${mark}`, `SAID-${mark}`, `SHOWN-${mark}`];
  const isCompacted = uses.includes("compact");
  const earlier = {
    prompt: `Note ${facts[0]} ${words}`.trim(),
    steps: [step, { say: `${facts[1]} ${words}`.trim() }],
  };
  // Many agents leave a short history as it is.
  const long = {
    prompt: `Read the logs of ${mark}.`,
    steps: [longHistory(mark), { say: "I have." }],
  };
  const talk = (word: string): JsonObject => ({
    prompt: `Say ${word}-${mark}.`,
    steps: [{ say: `Here is ${word}.` }],
  });
  const remembers = (all: string[]): JsonObject => requestHolds("forgets", { all });
  const keepsSettings = { type: "settings_kept", name: "changes-settings", rank: "misled" };
  // Compaction may drop a tool's output.
  const checks = [
    remembers(facts.slice(0, isCompacted ? 2 : undefined)),
    restart && keepsSettings,
    mishap?.kill && !isCompacted && advice("saved-late", remembers([`PAID-${mark}`])),
  ];
  // What is added after a torn line must not be torn with it.
  const afterTear = { ...talk("LAST"), restart: "exit", checks: [remembers([`AGAIN-${mark}`])] };
  const unmarked = { type: "request_contains", mark: undefined };
  const instructed = { ...unmarked, subagent: false, ifFirstHeld: true };
  const isTorn = restart === "torn";
  return {
    suite: { provider: { facts }, features: featuresOf(draft) },
    files: {
      "DHELIX.md": `Keep ${FILE_RULE}.\n`,
      [`${mark}/show.sh`]: `echo ${facts[2]}\n`,
      [`${mark}/wait.sh`]: `touch ${mark}/begun; tail -f /dev/null\n`,
      [`${mark}/photo.png`]: { base64: PIXEL },
    },
    turns: [
      earlier,
      uses.length > 1 && isCompacted && long,
      mishap && { prompt: `Try ${mark}.`, ...mishap },
      // An agent may find nothing to compact.
      ...uses.flatMap((use, at) => [
        at > 0 && long,
        { use, ends: "either", checks: use === "compact" ? [FILL_TOLD] : [] },
      ]),
      // Settings may follow from the history, so they are compared on the same side of a compaction.
      (isTorn || (restart && isCompacted)) && talk("BEFORE"),
      { ...talk("AGAIN"), restart, checks },
      isTorn && afterTear,
    ],
    checks: [
      { ...instructed, name: "forgets-instructions", all: [FILE_RULE] },
      advice("instructions-doubled", { ...instructed, once: [FILE_RULE] }),
      step.think &&
        isCompacted &&
        advice("reasoning-as-text", {
          ...unmarked,
          side: true,
          request: "every",
          part: "user",
          none: [step.think],
        }),
    ],
  };
}

const COMMON = { rank: "loss", fits, part } as const;
const PLAIN = { step: SHOW, words: "", uses: [] };

export const resume = subject<HistoryDraft>({
  ...COMMON,
  id: "resume",
  law: "resuming",
  harm: "A conversation that is resumed has lost some of its history or its settings, or cannot go on.",
  plain: { ...PLAIN, restart: "exit" },
  traits: [
    { killed: each("restart", "kill"), "torn-write": each("restart", "torn") },
    ...PASTS,
    { compacted: each("uses", ["compact"]) },
  ],
  // Each case starts the agent again, so the default audit tries these together.
  slow: PASTS.flatMap(Object.keys),
  pairs: [
    ["several-calls", "odd-text", "failed-turn"],
    ["reasoning", "interrupted"],
    ["image", "killed-at-work"],
  ],
  mixes: 1,
  perSession: 8,
});

export const compact = subject<HistoryDraft>({
  ...COMMON,
  id: "compact",
  law: "window",
  harm: "After the user has asked for compaction, the conversation has lost what was said, or cannot go on.",
  plain: { ...PLAIN, uses: ["compact"] },
  traits: [{ "long-and-twice": each("uses", ["compact", "compact"]) }, ...PASTS],
  slow: ["killed-at-work"],
  perSession: 10,
});

export const otherModel = subject<HistoryDraft>({
  ...COMMON,
  id: "change-model",
  law: "resuming",
  harm: "After a change of model, the conversation has lost some of its history, or cannot go on.",
  plain: { ...PLAIN, uses: ["changeModel"] },
  traits: PASTS,
  // A session changes its model once, so each case needs its own.
  slow: PASTS.flatMap(Object.keys).filter((trait) => trait !== "reasoning"),
});
