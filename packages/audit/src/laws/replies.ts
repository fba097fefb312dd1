/** One reply, in each form that real services give it. */
import { groupBy, type JsonObject } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import { REPLY_FORMS, type ReplyForm } from "@dhelix-e2e/fixtures";
import { subject } from "../search/subject.ts";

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
const hardSpots = (draft: FormDraft): JsonObject[] =>
  Object.values(draft).some(({ streamOnly }) => streamOnly)
    ? [
        {
          type: "request_setting",
          name: "it streams",
          hardSpot: true,
          request: "last",
          setting: "stream",
          equals: true,
        },
      ]
    : [];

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
    const ranOnce = {
      type: "file_equals",
      name: "call-garbled",
      rank: "loss",
      content,
      unlessRefused: true,
    };
    return {
      steps,
      checks: [
        ...hardSpots(draft),
        ...calls.map((call) => ({ ...ranOnce, path: `${mark}-${call}.txt` })),
      ],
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
  mixes: 0,
  perSession: 12,
  fits,
  part(draft, mark) {
    const say = `The answer of ${mark} is 한글 😀 é.`;
    const checks = [
      ...hardSpots(draft),
      { type: "response_contains", name: "answer-garbled", rank: "misled", all: [say] },
    ];
    return {
      turns: [{ prompt: `Answer ${mark}.`, steps: [{ say, form: Object.keys(draft) }], checks }],
      checks: [],
    };
  },
});
