/**
 * Follows up what the sessions of one subject show of one agent. A case that fails is shrunk and run alone, and the
 * cases that a stop kept from being played get another session, so that one failure hides no other.
 */
import type { AgentDriver, SessionSummary } from "@dhelix-e2e/core";
import {
  bugsOf,
  casesBegun,
  checksOfCases,
  hasStopped,
  isAlone,
  isError,
  type Problem,
  problemsIn,
  type SessionReport,
} from "@dhelix-e2e/reports";
import { type Case, fits, idOf, smallerThan } from "./cases.ts";
import { markOf } from "./pack.ts";

export type Pack = [Case, ...Case[]];

/** After so many sessions in a row in which no case held, the rest would only fail for the same cause. */
const MAX_BARREN = 3;
/** Each stop costs a start, and a hang costs far more. After so many, a pack gives up its mixes. */
const MAX_STOPS = 3;

export function inPacks(cases: readonly Case[]): Pack[] {
  const packs = Math.ceil(cases.length / (cases[0]?.subject.perSession ?? 1));
  const end = (at: number): number => Math.ceil((at * cases.length) / packs);
  return Array.from({ length: packs }, (_, at) => cases.slice(end(at), end(at + 1)) as Pack);
}

/** The case that was under way when a rule fired. */
function caseAt(pack: Pack, { turns }: SessionSummary, { finding }: Problem): Case | undefined {
  const turn = turns[finding?.turn ?? -1];
  const calls = turns
    .slice(0, (finding?.turn ?? 0) + 1)
    .flatMap(({ toolUses }) => toolUses)
    .filter((use) => use.turn !== turn?.index || use.exchange < (finding?.exchange ?? 0));
  const named = pack.findIndex((one) => idOf(one) === turn?.name);
  const called = pack.findLastIndex((_, at) =>
    calls.some((use) => use.arguments.includes(markOf(at))),
  );
  // A turn's first request holds what the case before it left behind.
  return pack[named >= 0 && finding?.exchange !== 0 ? named : Math.max(called, 0)];
}

export class Hunt {
  private readonly sessions: SessionReport[] = [];
  private readonly cases = new Map<string, Case>();
  private readonly runAlone = new Set<string>();
  private readonly barren = new Map<Pack, number>();
  /** By the case that stopped a session: those that were left out because of it. */
  private readonly skipped = new Map<string, Case[]>();
  private waiting: Case[] | undefined;
  private open = 0;

  /** `isKnown` says whether a bug needs no smallest case: a baseline lists it, or it has one from another subject. */
  constructor(
    private readonly agent: AgentDriver,
    private readonly isKnown: (problem: Problem) => boolean,
  ) {}

  /** What to play of this pack now. Cases that need a control wait for it. */
  admit(pack: Pack): Pack[] {
    const [{ subject }] = pack;
    if (!subject.isPlainControl) return this.begin([pack]);
    const isFirst = this.waiting === undefined;
    this.waiting = [...(this.waiting ?? []), ...pack.filter(({ traits }) => traits.length > 0)];
    return isFirst ? this.begin([[{ subject, traits: [], seed: 0 }]]) : [];
  }

  /** Notes that these packs will be played, and gives them back. */
  private begin(packs: Pack[]): Pack[] {
    this.open += packs.length;
    for (const one of packs.flat()) this.cases.set(idOf(one), one);
    return packs;
  }

  /** Takes a pack's result, and gives the packs to play for it. */
  after(pack: Pack, session: SessionReport, summary: SessionSummary): Pack[] {
    this.open--;
    this.sessions.push(session);
    const released = session.verdict === "passed" ? inPacks(this.waiting?.splice(0) ?? []) : [];
    // A case that stops no session by itself was no reason to leave others out.
    const isCleared = pack.length === 1 && !hasStopped(session);
    const owed = isCleared ? inPacks(this.skipped.get(idOf(pack[0]))?.splice(0) ?? []) : [];
    const rest = this.begin([...released, ...owed, ...this.unplayed(pack, session)]);
    const suspects = bugsOf(problemsIn(this.sessions))
      .map(([first]) => first)
      .filter(isError)
      .flatMap((problem) => {
        if (!problem.finding) return this.packsFor(problem);
        const isNew = problem.session === session && !this.isKnown(problem);
        return this.alone(isNew ? caseAt(pack, summary, problem) : undefined);
      });
    return [...suspects, ...rest];
  }

  /** Also for a case that has never shared a session, since a second run shows whether it is steady. */
  private alone(one: Case | undefined): Pack[] {
    if (!one || this.runAlone.has(idOf(one))) return [];
    this.runAlone.add(idOf(one));
    return this.begin([[one]]);
  }

  private packsFor(problem: Problem): Pack[] {
    const one = this.cases.get(problem.case ?? "");
    if (!one || this.isKnown(problem)) return [];
    const smaller = smallerThan(one).filter(
      (less) => !this.cases.has(idOf(less)) && fits(less, this.agent),
    );
    if (one.traits.length < 2 && smaller.length === 0) return this.alone(one);
    // A session that is still open may hold the smaller case that explains it.
    if (this.open > 0) return [];
    return smaller.length > 0 ? this.begin(inPacks(smaller)) : this.alone(one);
  }

  private unplayed(pack: Pack, session: SessionReport): Pack[] {
    const begun = casesBegun(session).length;
    if (!hasStopped(session) || begun === 0) return [];
    const culprit = pack[begun - 1] ?? pack[0];
    const { traits } = culprit;
    // Those with the one trait that brought the stop about would only stop again.
    const wouldStop = (one: Case): boolean =>
      traits.length === 1 && traits.every((trait) => one.traits.includes(trait));
    const hasHeld = checksOfCases(session).some(({ verdict }) => verdict === "passed");
    const barren = hasHeld ? 0 : (this.barren.get(pack) ?? 0) + 1;
    const hasSpare =
      this.sessions.filter((one) => hasStopped(one) && !isAlone(one)).length < MAX_STOPS;
    const isWorthIt = (one: Case): boolean =>
      !wouldStop(one) && (hasSpare || one.traits.length < 2);
    const rest = inPacks(pack.slice(begun).filter(isWorthIt));
    this.skipped.set(idOf(culprit), [
      ...(this.skipped.get(idOf(culprit)) ?? []),
      ...pack.slice(begun).filter(wouldStop),
    ]);
    for (const next of rest) this.barren.set(next, barren);
    return barren < MAX_BARREN ? rest : [];
  }
}
