import { agentCatalog } from "@dhelix-e2e/agents";
import { calibrateRun, tryRun } from "@dhelix-e2e/audit";
import { InputError } from "@dhelix-e2e/base";
import { decidingChecks, type SessionSummary } from "@dhelix-e2e/core";
import { type PlannedRun, planRun, type RunHooks, type RunRequest } from "@dhelix-e2e/core/run";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { buildReport, type SessionReport } from "@dhelix-e2e/reports";
import { type Subject, subjectOf } from "./subject.ts";
import { commitOf, type Mark, Workbench } from "./workbench.ts";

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
  /** A shell command, run at the top of the checkout for each commit. */
  build?: string;
  onStep(step: BisectStep): void;
}

type Result = Pick<SessionReport, "id" | "verdict" | "message"> & { failures: string[] };
type Trial = { sessions: Result[] } | { sessions?: undefined; problem: string };

const hasFailed = ({ verdict }: Result): boolean => verdict === "failed" || verdict === "diverged";
const hasPassed = ({ verdict }: Result): boolean => verdict === "passed";
const describe = ({ id, verdict, message }: Result): string => `${id} ${verdict}: ${message}`;
/** The `003` of `003-once-my-agent`. The rest holds the agent's id, which a commit may change. */
const numberOf = (sessionId: string): number => Number.parseInt(sessionId, 10);

function failsAlike(one: Result, other: Result): boolean {
  if (numberOf(one.id) !== numberOf(other.id)) return false;
  return one.failures.some((failure) => other.failures.includes(failure));
}

/**
 * A commit is good only if every session passed, and bad only if one failed as it does at the bad end. Any other
 * failure, such as a typo that was soon mended, says nothing either way.
 */
function judge(trial: Trial, atBad: readonly Result[]): Pick<BisectStep, "mark" | "reason"> {
  if (!trial.sessions) return { mark: "skip", reason: trial.problem };
  const failed = trial.sessions.filter(hasFailed);
  const alike = failed.find((one) =>
    atBad.some((other) => one === other || failsAlike(one, other)),
  );
  if (alike) return { mark: "bad", reason: describe(alike) };
  if (failed[0]) {
    return {
      mark: "skip",
      reason: `It fails otherwise than the bad commit.\n${describe(failed[0])}`,
    };
  }
  const unclear = trial.sessions.find((session) => !hasPassed(session));
  return unclear ? { mark: "skip", reason: describe(unclear) } : { mark: "good", reason: "" };
}

class Search {
  private readonly steps: BisectStep[] = [];
  /** The sessions that still matter; at first, all. */
  private wanted: string[] | undefined;
  private atBad: Result[] = [];

  constructor(
    private readonly subject: Subject,
    private readonly bench: Workbench,
    private readonly options: BisectOptions,
  ) {}

  async between(good: string, bad: string): Promise<Bisection> {
    const { bench } = this;
    if (good === bad || !(await bench.isAncestor(good, bad))) {
      throw new InputError(
        "The good commit does not come before the bad one.",
        "Give --good an ancestor of --bad.",
      );
    }
    await this.tryEnd(bad, "bad", hasFailed, "Nothing fails at the bad commit.");
    await this.tryEnd(
      good,
      "good",
      hasPassed,
      "Nothing that fails at the bad commit passes at the good one.",
    );
    await bench.start(good, bad);
    let suspects = await bench.suspects();
    while (suspects.some((commit) => !this.wasTried(commit))) {
      const chosen = await bench.next();
      if (this.wasTried(chosen)) throw new Error(`git bisect offered ${chosen} twice.`);
      const step = await this.record(chosen, await this.play(chosen));
      await bench.mark(step.mark, chosen);
      suspects = await bench.suspects();
    }
    const firstBad = suspects.length === 1 ? (suspects[0] ?? null) : null;
    return { formatVersion: 1, firstBad, suspects, sessions: this.wanted ?? [], steps: this.steps };
  }

  private wasTried(commit: string): boolean {
    return this.steps.some((step) => step.commit === commit);
  }

  /** Makes sure that an end is what the user says, and keeps only the sessions that show it. */
  private async tryEnd(
    commit: string,
    end: Mark,
    shows: (session: Result) => boolean,
    problem: string,
  ): Promise<void> {
    const trial = await this.play(commit);
    if (!trial.sessions) throw new InputError(`The ${end} commit cannot be tested.`, trial.problem);
    const sessions = trial.sessions.filter(shows);
    if (sessions.length === 0) {
      throw new InputError(problem, trial.sessions.slice(0, 5).map(describe).join("\n"));
    }
    this.wanted = sessions.map(({ id }) => id);
    if (end === "bad") this.atBad = sessions;
    await this.record(commit, { sessions });
  }

  private async record(commit: string, trial: Trial): Promise<BisectStep> {
    const step = {
      commit,
      subject: await this.bench.subjectOf(commit),
      ...judge(trial, this.atBad),
    };
    this.steps.push(step);
    this.options.onStep(step);
    return step;
  }

  private async play(commit: string): Promise<Trial> {
    const { build, signal } = this.options;
    signal.throwIfAborted();
    await this.bench.checkOut(commit);
    const output = build === undefined ? undefined : await this.bench.build(build, signal);
    if (output !== undefined) return { problem: `It does not build:\n${output}` };
    let planned: PlannedRun;
    try {
      const context = {
        catalog: agentCatalog,
        plugins: builtInPlugins,
        env: process.env,
        cwd: process.cwd(),
      };
      planned = await planRun(this.subject.requestIn(this.bench.dir), context);
      await calibrateRun(planned, { onCalibrate: () => signal });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const hint = build === undefined ? "\nIf the agent must be built, give --build." : "";
      return { problem: error.message + hint };
    }
    const wanted = this.wanted?.map(numberOf);
    const sessions = planned.manifest.sessions.filter(
      ({ id }) => wanted?.includes(numberOf(id)) ?? true,
    );
    if (wanted && sessions.length < wanted.length) {
      return { problem: `Its agent does not run all of ${this.wanted?.join(", ")}.` };
    }
    const state = await tryRun(
      { ...planned, manifest: { ...planned.manifest, sessions } },
      { ...this.options, plugins: builtInPlugins },
    );
    this.options.signal.throwIfAborted();
    const failures = new Map(
      state.summaries.map((summary, at) => [sessions[at]?.id, failuresOf(summary)]),
    );
    const results = buildReport(state).sessions;
    return { sessions: results.map((one) => ({ ...one, failures: failures.get(one.id) ?? [] })) };
  }
}

/** Finds the first commit at which a selection fails, in the repository that holds the agent. Throws InputError. */
export async function bisectRequest(
  request: RunRequest,
  options: BisectOptions,
): Promise<Bisection> {
  const subject = await subjectOf(request);
  const good = await commitOf(subject.repository, options.good);
  const bad = await commitOf(subject.repository, options.bad ?? "HEAD");
  const bench = await Workbench.open(subject.repository);
  return new Search(subject, bench, options).between(good, bad).finally(() => bench.close());
}
