// The conversations that `--explore` generates. A conversation is a flat list of events, so that it shrinks well.
import { SPOILS, type Spoil } from "@dhelix-e2e/fixtures";
import fc from "fast-check";

export const ALPHABETS = {
  ascii: "plain text ",
  wide: "한글😀",
  special: '$& $$ \\n "q" <a> `b` ',
} as const;

export type Alphabet = keyof typeof ALPHABETS;

const FAULTS = ["server_error", "rate_limit", "cut_stream", "stall", "empty_reply"] as const;

/** What a model may ask of a tool. */
export type Work =
  | { kind: "append" }
  | { kind: "print"; alphabet: Alphabet; times: number; offset: number }
  | { kind: "write"; alphabet: Alphabet; times: number }
  | { kind: "fail" }
  | { kind: "read-missing" };

export type Event =
  | { kind: "work"; calls: Work[]; withText: boolean; withReasoning: boolean }
  | { kind: "next-turn" }
  | { kind: "spoiled-call"; spoil: Spoil }
  | { kind: "unknown-tool" }
  | { kind: "fault"; type: (typeof FAULTS)[number] }
  | { kind: "cut-off-reply" }
  /** The service says that the history has nearly filled the window. */
  | { kind: "near-limit" }
  | { kind: "user"; action: "interrupt" | "kill"; during: "tool" | "reply" };

const MAX_EVENTS = 12;

const kind = <Kind extends string>(name: Kind): fc.Arbitrary<Kind> => fc.constant(name);
const rarely = fc.constantFrom(false, false, false, true);
const alphabet = fc.constantFrom(...(Object.keys(ALPHABETS) as Alphabet[]));

/** Earlier choices are simpler, and a failure shrinks towards them. */
const work: fc.Arbitrary<Work> = fc.oneof(
  { withCrossShrink: true },
  { weight: 3, arbitrary: fc.record({ kind: kind("append") }) },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: kind("print"),
      alphabet,
      times: fc.constantFrom(0, 1, 300, 3000, 40_000),
      offset: fc.nat(3),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ kind: kind("write"), alphabet, times: fc.constantFrom(1, 50, 1000) }),
  },
  { weight: 1, arbitrary: fc.record({ kind: kind("fail") }) },
  { weight: 1, arbitrary: fc.record({ kind: kind("read-missing") }) },
);

/** `actions` are those that the user has the means for. */
export function conversations(actions: readonly ("interrupt" | "kill")[]): fc.Arbitrary<Event[]> {
  const calls = fc.array(work, { minLength: 1, maxLength: 3 });
  const choices: [weight: number, arbitrary: fc.Arbitrary<Event>][] = [
    [8, fc.record({ kind: kind("work"), calls, withText: rarely, withReasoning: rarely })],
    [3, fc.record({ kind: kind("next-turn") })],
    [1, fc.record({ kind: kind("spoiled-call"), spoil: fc.constantFrom(...SPOILS) })],
    [1, fc.record({ kind: kind("unknown-tool") })],
    [2, fc.record({ kind: kind("fault"), type: fc.constantFrom(...FAULTS) })],
    [1, fc.record({ kind: kind("cut-off-reply") })],
    [2, fc.record({ kind: kind("near-limit") })],
  ];
  if (actions.length > 0) {
    const action = fc.constantFrom(...actions);
    choices.push([
      2,
      fc.record({ kind: kind("user"), action, during: fc.constantFrom("tool", "reply") }),
    ]);
  }
  const event = fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  return fc.array(event, { minLength: 1, maxLength: MAX_EVENTS, size: "max" });
}
