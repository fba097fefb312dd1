/** The cases of a subject: their names, and which of them an audit tries. */
import type { JsonObject } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import fc from "fast-check";
import type { Subject } from "./subject.ts";

export type Depth = "quick" | "default" | "deep";

export interface Case {
  subject: Subject;
  traits: string[];
  /** It picks the variant of each trait. */
  seed: number;
}

/** How many variants of a generated trait are tried with no other trait. */
const GENERATED = 4;
const MAX_SEED = 9999;
const MAX_TRAITS = 4;
/** Many mixes do not fit the agent, or make no sense. */
const DRAWS_PER_MIX = 8;

export const idOf = ({ subject, traits, seed }: Case): string =>
  `${[subject.id, ...traits].join("+")}@${traits.length > 0 ? seed : 0}`;

export const traitsOf = (subject: Subject): string[] => subject.traits.flatMap(Object.keys);

export function draftOf({ subject, traits, seed }: Case): JsonObject {
  const variants = subject.traits
    .flatMap(Object.entries)
    .filter(([trait]) => traits.includes(trait))
    .map(([, all]) =>
      Array.isArray(all) ? all[seed % all.length] : fc.sample(all, { seed, numRuns: 1 })[0],
    );
  return Object.assign({}, subject.plain, ...variants);
}

export const fits = (one: Case, agent: AgentDriver): boolean =>
  one.subject.fits?.(draftOf(one), agent) ?? true;

/** Enough cases with these traits to try each variant of each. */
export function variantsOf(subject: Subject, traits: string[]): Case[] {
  const counts = subject.traits
    .flatMap(Object.entries)
    .filter(([trait]) => traits.includes(trait))
    .map(([, all]) => (Array.isArray(all) ? all.length : GENERATED));
  return Array.from({ length: Math.max(1, ...counts) }, (_, seed) => ({ subject, traits, seed }));
}

/** Each case that has one trait less. */
export const smallerThan = (one: Case): Case[] =>
  one.traits.map((_, at) => ({ ...one, traits: one.traits.toSpliced(at, 1) }));

function isTried({ slow = [], quick = [] }: Subject, trait: string, depth: Depth): boolean {
  if (depth === "deep") return true;
  return (
    slow !== "all" &&
    !slow.includes(trait) &&
    (depth === "default" || quick === "all" || quick.includes(trait))
  );
}

/** The plain case, and each variant of each trait by itself. First variants come first, since they tell the most. */
export function simpleCases(subject: Subject, depth: Depth, agent: AgentDriver): Case[] {
  if (depth === "quick" && !subject.quick) return [];
  if (depth !== "deep" && subject.slow === "all") return [];
  const singles = traitsOf(subject)
    .filter((trait) => isTried(subject, trait, depth))
    .flatMap((trait) => variantsOf(subject, [trait]).slice(0, depth === "quick" ? 1 : undefined))
    .sort((a, b) => a.seed - b.seed);
  const pairs = (subject.pairs ?? [])
    .filter(
      (traits) => depth !== "quick" || traits.every((trait) => isTried(subject, trait, depth)),
    )
    .map((traits) => ({ subject, traits, seed: 0 }));
  return [{ subject, traits: [], seed: 0 }, ...singles, ...pairs].filter((one) => fits(one, agent));
}

/** Up to `count` different cases that have several traits. The same seed gives the same. */
export function mixedCases(
  subject: Subject,
  { count, seed, depth }: { count: number; seed: number; depth: Depth },
  agent: AgentDriver,
): Case[] {
  const groups = subject.traits
    .map((group) => Object.keys(group).filter((trait) => isTried(subject, trait, depth)))
    .filter((group) => group.length > 0);
  if (count === 0 || groups.length < 2) return [];
  const traits = fc
    .subarray(groups, { minLength: 2, maxLength: Math.min(groups.length, MAX_TRAITS) })
    .chain((some) => fc.tuple(...some.map((group) => fc.constantFrom(...group))));
  const cases = fc.record({ subject: fc.constant(subject), traits, seed: fc.nat(MAX_SEED) });
  const drawn = fc.sample(cases, { seed, numRuns: count * DRAWS_PER_MIX, unbiased: true });
  const kept = new Map<string, Case>();
  for (const one of drawn) {
    if (kept.size < count && fits(one, agent)) kept.set(JSON.stringify(draftOf(one)), one);
  }
  return [...kept.values()];
}
