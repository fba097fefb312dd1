/** One reply, in each form that real services give it. */
import { groupBy, type JsonObject } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import { REPLY_FORMS, type ReplyForm } from "@dhelix-e2e/fixtures";
import { PROFILES } from "@dhelix-e2e/fixtures/rules";
import { each, subject } from "../search/subject.ts";
import { fileEquals, requestHolds } from "./checks.ts";

/** By the id of each form that the case has. */
type FormDraft = Record<string, ReplyForm>;

/** It has escapes and wide characters for a fragment to end in. */
const WORDS = '한글 "😀" é';

const traitsFor = (forms: readonly ReplyForm[]): Record<string, FormDraft[]>[] =>
  groupBy(forms, ({ group, id }) => group ?? id).map((rivals) =>
    Object.fromEntries(rivals.map((form) => [form.id, [{ [form.id]: form }]])),
  );

const fits = (draft: FormDraft, { wire }: AgentDriver): boolean =>
  Object.values(draft).every(({ wires }) => wires.includes(wire));

/** A form of streams tests nothing in an agent that asks for whole replies. */
const streams = (draft: FormDraft): JsonObject | false =>
  Object.values(draft).some(({ streamOnly }) => streamOnly) && {
    type: "request_setting",
    name: "it streams",
    hardSpot: true,
    request: "last",
    setting: "stream",
    equals: true,
  };

export const reply = subject<FormDraft>({
  id: "reply",
  law: "replies",
  harm: "With some real service, calls are lost, garbled or run twice, or the turn dies.",
  rank: "dead",
  plain: {},
  traits: traitsFor(REPLY_FORMS.filter(({ needs }) => needs !== "text")),
  quick: "all",
  mixes: 40,
  perSession: 50,
  fits,
  part(draft, mark) {
    const forms = Object.values(draft);
    const form = Object.keys(draft);
    const calls = forms.some(({ needs }) => needs === "calls") ? ["a", "b"] : ["a"];
    // What is odd about an id may show only beside another.
    const rounds = forms.some(({ group }) => group === "call-id") ? [1, 2] : [1];
    const hasNoText = forms.some(({ group }) => group === "no-text");
    const think = forms.some(({ needs }) => needs === "reasoning")
      ? `I think of ${mark}.`
      : undefined;
    const steps = rounds.map((round) => ({
      form,
      think,
      say: hasNoText ? undefined : `Part ${round} of ${mark}: ${WORDS}`,
      parallel: calls.map((call) => ({ run: `echo '${round} ${WORDS}' >> ${mark}-${call}.txt` })),
    }));
    const content = rounds.map((round) => `${round} ${WORDS}\n`).join("");
    const ranOnce = fileEquals("call-garbled", { rank: "loss", content, unlessRefused: true });
    return {
      steps,
      checks: [
        streams(draft),
        // A tool refuses garbled arguments too, and that is no policy.
        requestHolds("call-garbled", { part: "tool_call", all: [`${mark}-a.txt`] }),
        !hasNoText &&
          requestHolds("words-lost", {
            rank: "loss",
            part: "assistant",
            once: [`Part 1 of ${mark}: ${WORDS}`],
          }),
        ...calls.map((call) => ({ ...ranOnce, path: `${mark}-${call}.txt` })),
      ],
    };
  },
});

export const oddWords = subject<{ step: JsonObject }>({
  id: "odd-words",
  law: "replies",
  harm: "Words beside a call keep it from running, or leave a history that services refuse.",
  rank: "dead",
  plain: { step: { say: "I will run it." } },
  traits: [
    {
      blank: each("step", { say: " " }, { say: "\n\n" }),
      "only-reasoning": each("step", { think: "I only think." }),
      "like-reasoning": each(
        "step",
        { say: "<think>I think.</think>" },
        { say: "The tag <think> is not closed." },
      ),
      "like-json": each("step", { say: '{"error":{"message":"none"}}' }, { say: "null" }),
      "like-a-stream": each("step", { say: "[DONE]" }, { say: "data: {}\n\ndata: [DONE]" }),
      "like-a-token": each("step", { say: "It ends in <|endoftext|>." }),
      "like-a-template": each("step", { say: "[/b] {a} {{b}} %s </c> $&" }),
    },
  ],
  quick: "all",
  perSession: 50,
  part: ({ step }, mark) => ({
    steps: [{ ...step, run: `echo ran >> ${mark}.txt` }],
    checks: [fileEquals("not-run-once", { rank: "loss", path: `${mark}.txt`, content: "ran\n" })],
  }),
});

/** Not every agent claims to work with every vendor, so only a deep audit holds it to their own demands. */
export const vendor = subject<{ profile?: string }>({
  id: "vendor",
  law: "replies",
  harm: "An ordinary conversation fails with this vendor's service.",
  rank: "dead",
  plain: {},
  traits: [Object.fromEntries(PROFILES.map(({ id }) => [id, [{ profile: id }]]))],
  slow: "all",
  fits: ({ profile }, { wire }) =>
    PROFILES.some(({ id, wires }) => id === profile && wires.includes(wire)),
  part({ profile }, mark) {
    const parallel = ["a", "b"].map((call) => ({ run: `echo ${call} > ${mark}-${call}.txt` }));
    const steps = [
      { think: "Both at once.", say: "I will write them.", parallel },
      { say: "They are written." },
    ];
    return {
      suite: { provider: { profile } },
      turns: [{ prompt: "Write both files.", steps }],
      checks: [fileEquals("call-garbled", { path: `${mark}-b.txt`, content: "b\n" })],
    };
  },
});

/** Forms that bear on a reply's words or its end, which show only in a turn's last reply. */
const ANSWER_FORMS = REPLY_FORMS.filter(
  ({ id, needs, group }) =>
    needs === "text" ||
    (!needs && (group === "ending" || /^(split|finish-with|empty-final)/.test(id))),
);

export const answer = subject<FormDraft>({
  id: "answer",
  law: "replies",
  harm: "With some real service, the answer is lost or garbled, or is taken for a failure.",
  rank: "dead",
  plain: {},
  traits: traitsFor(ANSWER_FORMS),
  slow: ["no-finish-reason"],
  perSession: 12,
  fits,
  part(draft, mark, { keepsHistory }) {
    const say = `The answer of ${mark} is 한글 😀 é, ${"ha".repeat(12)}.`;
    const checks = [
      streams(draft),
      { type: "response_contains", name: "answer-garbled", rank: "misled", all: [say] },
    ];
    const kept = requestHolds("answer-garbled", { mark: undefined, part: "assistant" });
    // With no reason given, an agent may doubt that the answer is whole.
    const ends = draft["no-finish-reason"] && "either";
    return {
      turns: [
        { prompt: `Answer ${mark}.`, ends, steps: [{ say, form: Object.keys(draft) }], checks },
      ],
      checks: keepsHistory && !ends ? [{ ...kept, once: [say] }] : [],
    };
  },
});
