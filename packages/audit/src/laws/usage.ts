/** The law of replies, for the counts of tokens that come with them. */
import { REPLY_FORMS } from "@dhelix-e2e/fixtures";
import { advice } from "../search/advice.ts";
import { each, subject } from "../search/subject.ts";

const INPUT = 21_000;

export const usage = subject<{ cached: number; calls: number; form?: string; isTrue?: boolean }>({
  id: "usage",
  law: "replies",
  harm: "The user is told other counts of tokens than the service gave, and so a wrong cost or a wrong fill of the window.",
  rank: "misled",
  plain: { cached: 0, calls: 0 },
  traits: [
    // An agent may work out the fill by itself, so that is judged only where the counts are true.
    { cached: each("cached", 15_000), "true-counts": [{ isTrue: true, calls: 3 }] },
    { "several-requests": each("calls", 2) },
    Object.fromEntries(
      REPLY_FORMS.filter(({ bearsOnUsage }) => bearsOnUsage).map(({ id }) => [id, [{ form: id }]]),
    ),
  ],
  perSession: 8,
  fits: ({ form }, { reportsUsage, wire }) =>
    reportsUsage === true &&
    (REPLY_FORMS.find(({ id }) => id === form)?.wires.includes(wire) ?? true),
  part({ cached, calls, form, isTrue }, mark) {
    // No sum of some counts is to equal a wrong one by chance.
    const place = Number(mark.slice(-3));
    const counts = (nth: number): object => ({
      input: INPUT + place ** 3 + 97 * nth,
      output: 307 + nth,
      cached,
    });
    const work = Array.from({ length: calls }, (_, nth) => ({ run: `echo ${mark} ${nth}` }));
    const steps = [...work, { say: `${mark} is done.` }].map((step, nth) => ({
      ...step,
      usage: isTrue ? undefined : counts(nth),
      form: form && [form],
    }));
    const type = "usage_reported";
    const checks = [
      { type, name: "wrong-total" },
      isTrue && { type, name: "wrong-fill", of: "context" },
      advice("parts-overlap", { type, of: "parts" }),
    ];
    return { turns: [{ prompt: `Count ${mark}.`, steps, checks }] };
  },
});
