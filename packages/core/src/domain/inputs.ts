/** The seeded inputs of hidden tests: a small grammar, in which `<name>` stands for one of that name's choices. */
import { sha256 } from "@dhelix-e2e/base";
import * as z from "zod";

/** Past this depth only first choices are taken, which is why a first choice must not lead back to its own name. */
const MAX_DEPTH = 6;
/** Takes `<sum>`; leaves `a < b` and `</p>`. */
const PLACEHOLDER = /<([a-z]\w*)>/gi;

const range = z
  .strictObject({
    from: z.int().describe("The smallest number."),
    to: z.int().describe("The largest number."),
  })
  .refine(({ from, to }) => from <= to, 'has "from" above "to"');

export const inputsSchema = z.record(
  z.string().regex(/^[a-zA-Z]\w*$/),
  z.union([z.array(z.string()).min(1), range]),
);
export type Inputs = z.infer<typeof inputsSchema>;

export const namesIn = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);

/** Whether taking first choices from `name` on comes to an end. */
export function comesToAnEnd(name: string, inputs: Inputs, seen: readonly string[] = []): boolean {
  const choices = inputs[name];
  if (!Array.isArray(choices)) return true;
  if (seen.includes(name)) return false;
  return namesIn(choices[0] ?? "").every((next) => comesToAnEnd(next, inputs, [...seen, name]));
}

/** Up to `count` different texts. A template always gives the same ones, wherever it stands in its suite. */
export function expand(template: string, inputs: Inputs, count: number): string[] {
  // Park and Miller's generator.
  const MODULUS = 2 ** 31 - 1;
  let state = 1 + Number.parseInt(sha256(template).slice(0, 7), 16);
  function below(limit: number): number {
    state = (state * 48_271) % MODULUS;
    return Math.floor((state / MODULUS) * limit);
  }
  function fill(text: string, depth: number): string {
    return text.replace(PLACEHOLDER, (whole, name: string) => {
      const choices = Object.hasOwn(inputs, name) ? inputs[name] : undefined;
      if (choices === undefined) return whole;
      if (!Array.isArray(choices)) return `${choices.from + below(choices.to - choices.from + 1)}`;
      const isEndless = depth > MAX_DEPTH && choices.some((one) => namesIn(one).length > 0);
      return fill(choices[isEndless ? 0 : below(choices.length)] ?? "", depth + 1);
    });
  }
  const texts = new Set<string>();
  for (let tries = 0; tries < count * 10 && texts.size < count; tries++) {
    texts.add(fill(template, 0));
  }
  return [...texts];
}
