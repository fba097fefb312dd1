/** Adds the sessions of the laws to a planned run, and more of them as results come in. */
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { agentCatalog } from "@dhelix-e2e/agents";
import { groupBy, InputError, shellLine, stateHome, writeAtomically } from "@dhelix-e2e/base";
import { unknownName, yamlOf } from "@dhelix-e2e/base/input";
import {
  type AgentDriver,
  CORE_ONLY,
  type FrozenRun,
  type SessionPlan,
  type SessionSummary,
  type Suite,
  sessionId,
  suiteDigest,
} from "@dhelix-e2e/core";
import { RunStore } from "@dhelix-e2e/core/run";
import { findSuites, loadSuiteFile } from "@dhelix-e2e/core/suite";
import {
  isAlone,
  type Problem,
  type SessionReport,
  sessionReport,
  showsNoFault,
} from "@dhelix-e2e/reports";
import { SUBJECTS } from "./laws/all.ts";
import {
  type Case,
  type Depth,
  fits,
  idOf,
  mixedCases,
  simpleCases,
  traitsOf,
  variantsOf,
} from "./search/cases.ts";
import { Hunt, inPacks, type Pack } from "./search/hunt.ts";
import { suiteOf } from "./search/pack.ts";
import { LAWS, type Subject } from "./search/subject.ts";

const MIXES_AT = { quick: 0, default: 1, deep: 20 } satisfies Record<Depth, number>;
const STAND_IN = "generated-cases";

export interface Scope {
  depth: Depth;
  seed: number;
  subjects: readonly Subject[];
  /** Named one by one. */
  cases: readonly Case[];
  /** So many sessions of mixed cases, in place of the usual ones. */
  explore?: number;
  /** Bugs that an earlier audit found. The smallest case of each is tried first, and alone. */
  earlier?: readonly EarlierBug[];
  /** No case waits for a control. */
  isBare?: boolean;
}

export interface EarlierBug {
  agent: string;
  smallest: Case;
  /** They are tried once the smallest holds, since a mend may cover only that. */
  others: readonly Case[];
}

/** Resolves the ids of laws, subjects and cases, or `all`. Throws InputError. */
export function selectLaws(selectors: readonly string[]): Pick<Scope, "subjects" | "cases"> {
  const subjects = SUBJECTS.filter(({ id, law }) =>
    selectors.some((one) => [id, law, "all"].includes(one)),
  );
  const known = ["all", ...Object.keys(LAWS), ...SUBJECTS.map(({ id }) => id)];
  const cases = selectors
    .filter((selector) => !known.includes(selector))
    .flatMap((selector): Case[] => {
      const [, kind = selector, seed] = /^(.*)@(\d{1,9})$/.exec(selector) ?? [];
      const [name = "", ...traits] = kind.split("+");
      const subject = SUBJECTS.find(({ id }) => id === name);
      if (!subject) throw unknownName("law or subject", name, known);
      const unknown = traits.find((trait) => !traitsOf(subject).includes(trait));
      if (unknown !== undefined) throw unknownName(`trait of ${name}`, unknown, traitsOf(subject));
      return seed === undefined
        ? variantsOf(subject, traits)
        : [{ subject, traits, seed: Number(seed) }];
    });
  return { subjects, cases };
}

export interface LawListing {
  id: string;
  description: string;
  subjects: { id: string; harm: string; traits: string[] }[];
}

export function listLaws(): LawListing[] {
  return Object.entries(LAWS).map(([id, description]) => {
    const own = SUBJECTS.filter(({ law }) => law === id);
    const subjects = own.map((one) => ({ id: one.id, harm: one.harm, traits: traitsOf(one) }));
    return { id, description, subjects };
  });
}

/** A run is planned with this drill, since the cases depend on what planning finds out about the agent. */
export function standIn(): Suite {
  const [drill] = findSuites("unknown-tool", CORE_ONLY, "drill");
  if (!drill) throw new InputError("The drills are missing.", "Install dhelix-e2e again.");
  return { ...drill, id: STAND_IN, selector: `./${STAND_IN}` };
}

/** Long text is sent again with every later request, so its cases come last in their session. */
const isLong = ({ traits }: Case): boolean =>
  traits.some((trait) => /^(long|many)-line|-long$/.test(trait));

function packsOf({ subjects, cases, depth, seed, explore }: Scope, agent: AgentDriver): Pack[] {
  const named = packsBySubject(cases.filter((one) => fits(one, agent)));
  const bySubject = subjects.map((subject) => {
    const { mixes = 0, perSession = 1 } = subject;
    const count = explore ? explore * perSession : mixes * MIXES_AT[depth];
    const mixed = mixedCases(subject, { count, seed, depth }, agent);
    const packs = inPacks([...(explore ? [] : simpleCases(subject, depth, agent)), ...mixed]);
    return packs.map((pack) => pack.sort((a, b) => Number(isLong(a)) - Number(isLong(b))));
  });
  // Each subject's first pack holds its simplest cases, so bugs of all kinds show early.
  const inTurn = bySubject
    .flatMap((packs) => packs.map((pack, round) => ({ pack, round })))
    .sort((a, b) => a.round - b.round);
  return [...named, ...inTurn.slice(0, explore).map(({ pack }) => pack)];
}

/** Where the suite of a session of cases lies. */
export const suitePath = (runId: string, suite: string): string =>
  join(new RunStore(stateHome()).runDir(runId), "cases", suite, "suite.yaml");

interface Played {
  pack: Pack;
  hunt: Hunt;
  agent: AgentDriver;
}

/** Adds the sessions of these cases of one agent. */
type Begin = (packs: readonly Pack[]) => SessionPlan[];

const packsBySubject = (cases: readonly Case[]): Pack[] =>
  SUBJECTS.flatMap((subject) => inPacks(cases.filter((one) => one.subject === subject)));

export class Search {
  /** For each agent, a line on the subjects of which it can take no case. */
  readonly untried: string[] = [];
  private readonly played = new Map<SessionPlan, Played>();
  private readonly shownAlone = new Set<string>();
  /** The sessions of an earlier search of this run, until this one comes to them. */
  private readonly earlier: SessionPlan[];
  /** By agent and case, what begins the other cases of an earlier bug. */
  private readonly owed = new Map<string, () => SessionPlan[]>();

  /** Puts the first packs in the place of the stand-in's sessions, unless the run has them already. */
  constructor(
    private readonly run: FrozenRun,
    scope: Scope,
    isListed: (problem: Problem) => boolean = () => false,
  ) {
    const { manifest, inputs } = run;
    const standIns = manifest.sessions.filter(({ suite }) => suite === STAND_IN);
    this.earlier = manifest.sessions.filter(({ drill }) => standIns.length === 0 && drill?.cases);
    const drills = standIns.length > 0 ? manifest.sessions.splice(0) : [];
    delete inputs.suites[STAND_IN];
    const isKnown = (problem: Problem): boolean =>
      isListed(problem) || this.shownAlone.has(`${problem.session.agent} ${problem.finding?.rule}`);
    for (const [like] of groupBy([...standIns, ...this.earlier], ({ agent }) => agent)) {
      const install = inputs.agents[like.agent];
      if (!install) continue;
      const agent = agentCatalog.driverFor(install);
      const hunts = new Map(SUBJECTS.map((subject) => [subject, new Hunt(agent, isKnown)]));
      const unfit = scope.subjects.filter(
        (subject) => simpleCases(subject, "deep", agent).length === 0,
      );
      if (unfit.length > 0) {
        const names = unfit.map(({ id }) => id).join(", ");
        this.untried.push(
          `${names} (${like.agent}): it lacks the feature, or the user has no way to do this`,
        );
      }
      const begin: Begin = (packs) =>
        packs.flatMap((wanted) => {
          const hunt = hunts.get(wanted[0].subject);
          if (!hunt) return [];
          const admitted = scope.isBare ? [wanted] : hunt.admit(wanted);
          return admitted.map((pack) => this.add(like, { pack, hunt, agent }));
        });
      const bugs = scope.earlier?.filter((bug) => bug.agent === like.agent) ?? [];
      for (const same of groupBy(bugs, ({ smallest }) => idOf(smallest))) {
        const [{ smallest }] = same;
        const others = same.flatMap((bug) => bug.others).filter((one) => fits(one, agent));
        if (fits(smallest, agent)) begin([[smallest]]);
        this.owed.set(`${like.agent} ${idOf(smallest)}`, () => begin(packsBySubject(others)));
      }
      begin(packsOf(scope, agent));
    }
    for (const plan of drills) if (plan.suite !== STAND_IN) this.number(plan);
  }

  /** Hears any session's result, and gives the sessions that it adds to the run. */
  followUp(plan: SessionPlan, summary: SessionSummary): SessionPlan[] {
    const played = this.played.get(plan);
    const session: SessionReport = sessionReport(plan, summary);
    for (const { rule } of isAlone(session) ? (session.findings ?? []) : []) {
      this.shownAlone.add(`${plan.agent} ${rule}`);
    }
    if (!played) return [];
    const held = showsNoFault(session) ? played.pack : [];
    const owed = held.flatMap((one) => this.takeOwed(`${plan.agent} ${idOf(one)}`));
    const packs = played.hunt.after(played.pack, session, summary);
    return [...owed, ...packs.map((pack) => this.add(plan, { ...played, pack }))];
  }

  private takeOwed(key: string): SessionPlan[] {
    const begin = this.owed.get(key);
    this.owed.delete(key);
    return begin?.() ?? [];
  }

  private number(plan: SessionPlan): SessionPlan {
    const { sessions } = this.run.manifest;
    plan.id = sessionId(sessions.length + 1, plan.suite, plan.agent);
    sessions.push(plan);
    return plan;
  }

  private add(like: SessionPlan, played: Played): SessionPlan {
    const { manifest, inputs } = this.run;
    const data = suiteOf(played.pack, played.agent);
    const at = this.earlier.findIndex(
      ({ suite, agent }) => suite === data.id && agent === like.agent,
    );
    const [planned] = at < 0 ? [] : this.earlier.splice(at, 1);
    if (planned) {
      this.played.set(planned, played);
      return planned;
    }
    const path = suitePath(manifest.id, data.id);
    // JSON is YAML too, and is written much faster. Only a single case is for people to read.
    const text = played.pack.length > 1 ? JSON.stringify(data) : yamlOf(data);
    writeAtomically(path, text);
    const suite = loadSuiteFile(path, CORE_ONLY, { data, locate: () => path });
    const before = inputs.suites[like.suite]?.selector ?? `./${STAND_IN}`;
    inputs.suites[suite.id] = suite;
    const plan = this.number({
      ...like,
      suite: suite.id,
      suiteDigest: suiteDigest(suite),
      drill: suite.drill,
      totalTurns: suite.turns.length,
      reproduce: like.reproduce.replace(shellLine([before]), () => shellLine([path])),
    });
    this.played.set(plan, played);
    return plan;
  }
}

/**
 * Follows up the results of a queued audit, and gives the sessions that this adds to the run. It keeps nothing between
 * calls: the same results, in the same order, lead to the same sessions as before.
 */
export async function searchOn(
  run: FrozenRun,
  summaryOf: (plan: SessionPlan) => SessionSummary,
): Promise<SessionPlan[]> {
  const { sessions, search: scope } = run.manifest;
  if (!scope) return [];
  const ended = [...sessions];
  const search = new Search(run, { ...selectLaws(["all"]), ...scope });
  for (const plan of ended) {
    search.followUp(plan, summaryOf(plan));
    // The daemon has other work.
    await setImmediate();
  }
  return sessions.slice(ended.length);
}
