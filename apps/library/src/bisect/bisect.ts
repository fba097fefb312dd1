import { InputError } from "@dhelix-e2e/base";
import { decidingChecks, type SessionSummary } from "@dhelix-e2e/core";
import {
  goesLive,
  type PlannedRun,
  type RunHooks,
  type RunRequest,
  selectSuites,
  withFiles,
} from "@dhelix-e2e/core/run";
import { buildReport, type SessionReport } from "@dhelix-e2e/reports";
import { planRequest, pluginsFor, trySessions } from "../runs/plan.ts";
import { type Subject, subjectOf } from "../runs/subject.ts";
import { commitOf, type Mark, Workbench } from "../runs/workbench.ts";

/** Takes the frames of a JavaScript and of a Python stack. */
const STACK_FRAME = /^\s+(?:at |File ").*$/gm;

/** A message without what moves from commit to commit: stack frames, paths, line numbers, ids and times. */
const steady = (message: string): string =>
  message
    .replace(STACK_FRAME, "")
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => (word.includes("/") ? "#" : word.replace(/\w*\d\w*/g, "#")))
    .join(" ");

/** The ways in which a session failed, as texts that are equal where two commits fail alike. */
function failuresOf(summary: SessionSummary): string[] {
  const { end, turns } = summary;
  if (end?.divergence) {
    const { turn, exchange, field, summary: what } = end.divergence;
    return [`${turn} ${exchange} ${field} ${steady(what)}`];
  }
  if (end?.stopped) return [`${turns.length} ${steady(end.message)}`];
  return decidingChecks(summary)
    .filter(({ verdict }) => verdict === "failed")
    .map(({ type, name = "", message }) => `${type} ${name} ${steady(message)}`);
}

export interface BisectStep {
  commit: string;
  subject: string;
  mark: Mark;
  /** Why it is bad or was skipped. */
  reason: string;
}

/** `bisect --json` prints it. */
export interface Bisection {
  formatVersion: 1;
  /** Null when skipped commits hide it. It is then one of `suspects`. */
  firstBad: string | null;
  suspects: string[];
  /** The sessions that pass at the good commit and fail at the bad one. Only these judge a commit. */
  sessions: string[];
  steps: BisectStep[];
}

interface BisectOptions extends Omit<RunHooks, "onEvent"> {
  good: string;
  bad?: string;
  onStep(step: BisectStep): void;
}

type Result = Pick<SessionReport, "id" | "verdict" | "message"> & { failures: string[] };
/** A text says why the commit cannot be tested. */
type Trial = Result[] | string;

const hasFailed = ({ verdict }: Result): boolean => verdict === "failed" || verdict === "diverged";
const hasPassed = ({ verdict }: Result): boolean => verdict === "passed";
const idsOf = (results: Result[]): string[] => results.map(({ id }) => id);
const describe = ({ id, verdict, message }: Result): string => `${id} ${verdict}: ${message}`;
/** The `003` of `003-once-my-agent`. The rest holds the agent's id, which a commit may change. */
const numberOf = (sessionId: string): number => Number.parseInt(sessionId, 10);

function failsAlike(one: Result, other: Result): boolean {
  if (one === other) return true;
  if (numberOf(one.id) !== numberOf(other.id)) return false;
  return one.failures.some((failure) => other.failures.includes(failure));
}

/**
 * A commit is good only if every session passed, and bad only if one failed as it does at the bad end. Any other
 * failure, such as a typo that was soon mended, says nothing either way.
 */
function judge(trial: Trial, atBad: readonly Result[]): Pick<BisectStep, "mark" | "reason"> {
  if (typeof trial === "string") return { mark: "skip", reason: trial };
  const failed = trial.filter(hasFailed);
  const alike = failed.find((one) => atBad.some((other) => failsAlike(one, other)));
  if (alike) return { mark: "bad", reason: describe(alike) };
  if (failed[0]) {
    const reason = `It fails otherwise than the bad commit.\n${describe(failed[0])}`;
    return { mark: "skip", reason };
  }
  const unclear = trial.find((session) => !hasPassed(session));
  return unclear ? { mark: "skip", reason: describe(unclear) } : { mark: "good", reason: "" };
}

/** Runs the agent that is checked out, in the `wanted` sessions or else in all. */
async function play(
  subject: Subject,
  bench: Workbench,
  wanted: string[] | undefined,
  { signal, warn }: BisectOptions,
): Promise<Trial> {
  const { build } = subject;
  const output = build === undefined ? undefined : await bench.build(build, signal);
  if (output !== undefined) return `It does not build:\n${output}`;
  let planned: PlannedRun;
  try {
    planned = await planRequest(subject.requestIn(bench.dir), { signal });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const hint = build === undefined ? "\nIf the agent must be built, give --build." : "";
    return error.message + hint;
  }
  const numbers = wanted?.map(numberOf);
  // A known failure that passes counts as failed, which would make every good commit bad.
  for (const suite of Object.values(planned.inputs.suites)) delete suite.knownFailure;
  const sessions = planned.manifest.sessions.filter(
    ({ id }) => numbers?.includes(numberOf(id)) ?? true,
  );
  if (wanted && sessions.length < wanted.length) {
    return `Its agent does not run all of ${wanted.join(", ")}.`;
  }
  const state = await trySessions(planned, sessions, { signal, warn });
  signal.throwIfAborted();
  const failures = new Map(state.summaries.map((one, at) => [sessions[at]?.id, failuresOf(one)]));
  const results = buildReport(state).sessions;
  return results.map((one) => ({ ...one, failures: failures.get(one.id) ?? [] }));
}

/** Makes sure that an end is what the user says, and keeps only the sessions that show it. */
function sessionsShowing(end: "good" | "bad", trial: Trial): Result[] {
  if (typeof trial === "string") throw new InputError(`The ${end} commit cannot be tested.`, trial);
  const sessions = trial.filter(end === "bad" ? hasFailed : hasPassed);
  if (sessions.length > 0) return sessions;
  const problem =
    end === "bad"
      ? "Nothing fails at the bad commit."
      : "Nothing that fails at the bad commit passes at the good one.";
  throw new InputError(problem, trial.slice(0, 5).map(describe).join("\n"));
}

function requireFixedReplies(request: RunRequest): void {
  const suites = selectSuites(request, pluginsFor(request));
  const areDrills = suites.every(({ kind }) => kind === "drill");
  const mode = request.mode ?? (areDrills ? "scripted" : "live");
  if (mode !== "live" && !goesLive(request) && !request.record) return;
  throw new InputError(
    "bisect needs the same replies at every commit, so it neither asks a model nor records.",
    "Use --mode replay, --mode scripted or --drill. `dhelix-e2e freeze` turns a live session into a script.",
  );
}

/** Finds the first commit at which a selection fails, in the repository that holds the agent. Throws InputError. */
export async function bisectRequest(
  request: RunRequest,
  options: BisectOptions,
): Promise<Bisection> {
  requireFixedReplies(withFiles(request));
  const subject = await subjectOf(request);
  const good = await commitOf(subject.repository, options.good);
  const bad = await commitOf(subject.repository, options.bad ?? "HEAD");
  return Workbench.during(subject.repository, async (bench) => {
    if (good === bad || !(await bench.isAncestor(good, bad))) {
      throw new InputError(
        "The good commit does not come before the bad one.",
        "Give --good an ancestor of --bad.",
      );
    }
    const steps: BisectStep[] = [];
    async function tryAt(commit: string, wanted?: string[]): Promise<Trial> {
      options.signal.throwIfAborted();
      await bench.checkOut(commit);
      return play(subject, bench, wanted, options);
    }
    async function record(commit: string, trial: Trial): Promise<Mark> {
      const step = { commit, subject: await bench.subjectOf(commit), ...judge(trial, atBad) };
      steps.push(step);
      options.onStep(step);
      return step.mark;
    }

    const atBad = sessionsShowing("bad", await tryAt(bad));
    await record(bad, atBad);
    const atGood = sessionsShowing("good", await tryAt(good, idsOf(atBad)));
    await record(good, atGood);
    const sessions = idsOf(atGood);
    const suspects = await bench.search(good, bad, async (commit) =>
      record(commit, await tryAt(commit, sessions)),
    );
    const firstBad = suspects.length === 1 ? (suspects[0] ?? null) : null;
    return { formatVersion: 1, firstBad, suspects, sessions, steps };
  });
}
