/** Notes what a run or an audit has shown to fail and to hold. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { unique } from "@dhelix-e2e/base";
import {
  type FrozenRun,
  OPTION_ROWS,
  type RunState,
  type SessionPlan,
  type Suite,
} from "@dhelix-e2e/core";
import type { RunRequest } from "@dhelix-e2e/core/run";
import {
  bugsOf,
  checksOfCases,
  hasPassed,
  isAlone,
  isError,
  isTrial,
  type Problem,
  type SessionReport,
  showsNoFault,
} from "@dhelix-e2e/reports";
import { type Failure, FailureFile, type Trial } from "./failures.ts";

export interface RememberHooks {
  /** For a run whose passes may yet be voided. It calls `forget` once they stand. */
  whenSure?(forget: () => void): void;
}

type Tried = Pick<SessionPlan, "agent" | "suite" | "mode" | "model" | "repeat">;

export function trialOf(session: Tried, name = session.suite): Trial {
  const { agent, mode, model, repeat } = session;
  return { agent, name, mode, model, repeat };
}

function picksOf({ flags, selector, id }: Suite, cwd: string): RunRequest {
  const path = resolve(cwd, selector);
  if (!flags) return { suites: [selector !== id && existsSync(path) ? path : selector] };
  const picked = OPTION_ROWS.flatMap(([name, { flag, value }]) => {
    const at = flags.findIndex((word, nth) => nth % 2 === 0 && flag.startsWith(`${word} `));
    return at < 0 ? [] : [[name, value === "names" ? [flags[at + 1]] : flags[at + 1]]];
  });
  return Object.fromEntries(picked);
}

function remember(
  { manifest: { asked, settings, sessions }, inputs }: FrozenRun,
  found: readonly (Trial & Pick<Failure, "bug">)[],
  held: readonly Trial[],
  { whenSure }: RememberHooks,
): void {
  // With no time limits, a session may pass that otherwise fails.
  if (!asked || settings.debug) return;
  const failures = found.map((one): Failure => {
    const suite = one.bug === undefined ? inputs.suites[one.name] : undefined;
    return { ...one, picks: suite && picksOf(suite, asked.cwd), options: asked.options };
  });
  for (const agent of Object.values(inputs.agents)) {
    const mode = sessions.find((plan) => plan.agent === agent.id)?.mode;
    if (mode === undefined) continue;
    const file = new FailureFile(asked, agent);
    const own = failures.filter((one) => one.agent === agent.id);
    file.update(mode, own, whenSure ? [] : held);
    whenSure?.(() => file.update(mode, own, held));
  }
}

const FAILING = ["failed", "diverged", "errored"];

export function rememberRun(run: FrozenRun, state: RunState, hooks: RememberHooks): void {
  const ended = state.manifest.sessions.flatMap((plan, at) => {
    const end = state.summaries[at]?.end;
    return end ? [{ ...end, trial: trialOf(plan) }] : [];
  });
  const failed = ended.filter((one) => FAILING.includes(one.verdict) && !one.knownFailure);
  const held = ended.filter((one) => hasPassed(one) || one.knownFailure);
  const trials = (some: typeof ended): Trial[] => some.map(({ trial }) => trial);
  remember(run, trials(failed), trials(held), hooks);
}

/** The drills and the cases that show a bug, the smallest first. */
function failuresOf(bug: readonly [Problem, ...Problem[]]): Parameters<typeof remember>[1] {
  const [first] = bug;
  const caseOf = ({ case: id, session }: Problem): string | undefined =>
    id ?? (isAlone(session) ? session.drill?.cases?.[0] : undefined);
  const drills = unique(bug.map(({ session }) => session)).filter(({ drill }) => !drill?.cases);
  const named = unique(bug.flatMap((problem) => caseOf(problem) ?? []));
  // A rule may have fired only among many cases, and then any of them may be the cause.
  const cases = named.length + drills.length > 0 ? named : (first.session.drill?.cases ?? []);
  return [
    ...drills.map((session) => trialOf(session)),
    ...cases.map((id) => ({ ...trialOf(first.session, id), bug: first.bug })),
  ];
}

/** `problems` are those that no baseline lists. */
export function rememberAudit(
  run: FrozenRun,
  sessions: readonly SessionReport[],
  problems: readonly Problem[],
  hooks: RememberHooks,
): void {
  const errors = problems.filter(isError);
  function judgedIn(session: SessionReport): string[] {
    const { cases } = session.drill ?? {};
    if (!cases) return [session.suite];
    const own = errors.filter((one) => one.session === session);
    if (own.some((one) => one.case === undefined)) return [];
    const isSettled = hasPassed(session) || (isAlone(session) && own.length === 0);
    return isSettled ? cases : unique(checksOfCases(session).flatMap((check) => check.case ?? []));
  }
  const held = sessions
    .filter((session) => isTrial(session) || showsNoFault(session))
    .flatMap((session) => judgedIn(session).map((name) => trialOf(session, name)));
  remember(run, bugsOf(errors).flatMap(failuresOf), held, hooks);
}
