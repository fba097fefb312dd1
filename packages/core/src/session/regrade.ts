import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { canonicalJson } from "@dhelix-e2e/base";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import {
  bytesOf,
  copyTree,
  FolderView,
  removeTree,
  statsOf,
  viewAfter,
} from "@dhelix-e2e/sandbox/workspace";
import { Grader } from "../checks/grader.ts";
import type { CheckResult, CheckSpec } from "../domain/check-result.ts";
import { MISSING_PROGRAM, UNMET_USER, UNSTRUCK_FAULTS } from "../domain/check-result.ts";
import type { SessionEvent } from "../domain/events.ts";
import { withInstructionFile } from "../domain/instruction-file.ts";
import type { SessionSpec } from "../domain/manifest.ts";
import { progressOf } from "../domain/progress.ts";
import type { Suite } from "../domain/suite.ts";
import { knownFailureOf } from "../domain/suite.ts";
import { type SessionSummary, summarize } from "../domain/summary.ts";
import { againstKnownFailure, decideVerdict } from "../domain/verdict.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { findBrowser } from "../toolchains/browser.ts";
import { confine } from "../toolchains/confinement.ts";
import { lacksOf, without } from "../toolchains/needs.ts";
import { withCaches } from "../toolchains/with-caches.ts";
import { EVENTS_FILE, readEventFile, rewriteEventFile } from "./evidence/event-file.ts";
import { ProgressFile } from "./evidence/progress-file.ts";
import { storedExchanges } from "./evidence/recorder.ts";

/** Results that have no check. They say what the session lacked, and no grading can make up for that. */
const UNGRADED_RESULTS = new Set([MISSING_PROGRAM, UNMET_USER, UNSTRUCK_FAULTS]);

export interface RegradeOptions {
  /** With the suite as it is now. */
  spec: SessionSpec;
  gradedSuite: Suite;
  /** The built-in ones. */
  plugins: Plugins;
  /** A copy of the session's evidence folder, which is rewritten. */
  dir: string;
  /** Also runs the checks that have not changed. */
  all: boolean;
  signal: AbortSignal;
}

const notHeld = (path: string): string =>
  `the evidence does not hold ${path} as it was after this turn`;

/** Rebuilds the files that an earlier turn left. Says which one the evidence lacks, if any. */
function restoreTurn(
  { startingFiles, turns }: SessionSummary,
  turn: number,
  dir: string,
  target: string,
): string | undefined {
  const changes = turns.slice(0, turn + 1).flatMap((one) => one.changes);
  const files = viewAfter([...startingFiles, ...changes], join(dir, "objects"));
  for (const path of files.list()) {
    const content = files.readBytes(path);
    if (!content) return path;
    mkdirSync(bytesOf(dirname(join(target, path))), { recursive: true });
    const final = statsOf(bytesOf(join(dir, "workspace", path)));
    const mode = final?.isFile() && final.mode & 0o100 ? 0o755 : 0o644;
    writeFileSync(bytesOf(join(target, path)), content, { mode });
  }
  return undefined;
}

/** Empty folders, links and build output are in the final workspace, but in no turn's record. */
function isUnrecorded(path: unknown, dir: string): boolean {
  if (typeof path !== "string") return false;
  const final = new FolderView(join(dir, "workspace"));
  const folder = join(path, "/");
  return final.exists(path) && !final.list().some((file) => `${file}/`.startsWith(folder));
}

/** The evidence holds stand-ins. Checks get back every secret that the suite itself knows. */
function maskerKnowing(suite: Suite): SecretMasker {
  const masker = new SecretMasker();
  masker.value(suite);
  for (const { base64 } of Object.values(suite.startingFiles))
    masker.bytes(Buffer.from(base64, "base64"));
  return masker;
}

/** Replaces the check results in `summary`, turn by turn, since later checks may look at earlier results. */
async function gradeAgain(
  summary: SessionSummary,
  { spec, gradedSuite, dir, all, signal, plugins: builtIn }: RegradeOptions,
): Promise<void> {
  const { limits, settings } = spec;
  const instructionFile = summary.start?.instructionFile ?? "";
  const suite = withInstructionFile(spec.suite, instructionFile);
  const old = withInstructionFile(gradedSuite, instructionFile);
  const plugins = builtIn.with(suite.plugins);
  const masker = maskerKnowing(suite);
  const plain = await confine(suite, settings);
  const confinement = await withCaches(without(await lacksOf(suite, plain), plain), suite, {
    path: settings.environment.PATH,
    preferOffline: spec.plan.mode === "scripted",
    mustBeWarm: suite.kind === "stack",
    signal,
    notify: () => undefined,
  });

  async function resultsOf(
    specs: readonly CheckSpec[],
    turn: number | undefined,
  ): Promise<CheckResult[]> {
    const results: CheckResult[] = [];
    const isPast = turn !== undefined && turn < summary.turns.length - 1;
    const restored = await mkdtemp(join(dir, "turn-"));
    try {
      const lost = isPast ? restoreTurn(summary, turn, dir, restored) : undefined;
      if (lost !== undefined) {
        return specs.map(({ type, name, advisory }) => ({
          type,
          name,
          verdict: "unverified",
          message: notHeld(lost),
          advisory: advisory === true || undefined,
        }));
      }
      const modules = join(dir, "workspace", "node_modules");
      if (isPast && existsSync(modules)) await copyTree(modules, join(restored, "node_modules"));
      await new Grader({
        plugins,
        suite,
        limits,
        instructionFile,
        summary: masker.reveal(summary),
        exchanges: () => masker.reveal(storedExchanges(dir)),
        signal,
        workspace: new FolderView(
          isPast ? restored : join(dir, "workspace"),
          summary.start?.agent?.bookkeeping,
        ),
        objects: join(dir, "objects"),
        browser: () => findBrowser(settings, plain),
        scratchRoot: dir,
        confinement,
        onResult: (_turn, result) => results.push(masker.value(result)),
      }).grade(specs, turn);
      return results.map((result, at) => {
        const path = specs[at]?.path;
        if (!isPast || result.verdict !== "failed" || !isUnrecorded(path, dir)) return result;
        return { ...result, verdict: "unverified", message: notHeld(String(path)) };
      });
    } finally {
      await removeTree(restored);
    }
  }

  const gradingSetup = ({ components, requires, limits: own }: Suite): string =>
    canonicalJson({ components, requires, own });
  const rerunsAll = all || gradingSetup(suite) !== gradingSetup(old);
  for (const turn of [...summary.turns.keys(), undefined]) {
    const checksOf = ({ checks, turns }: Suite): CheckSpec[] =>
      turn === undefined ? checks : (turns[turn]?.checks ?? []);
    const specs = checksOf(suite);
    const oldSpecs = checksOf(old).map(canonicalJson);
    const holder = summary.turns[turn ?? -1] ?? summary;
    const lacked = holder.checks.filter(({ type }) => UNGRADED_RESULTS.has(type));
    const earlier = holder.checks.filter(({ type }) => !UNGRADED_RESULTS.has(type));
    const stored = specs.map((one) => {
      if (rerunsAll || plugins.check(one.type).alwaysRegraded) return undefined;
      const result = earlier[oldSpecs.indexOf(canonicalJson(one))];
      return result?.type === one.type && result.verdict !== "unverified" ? result : undefined;
    });
    const due = specs.filter((_, index) => !stored[index]);
    const fresh = due.length > 0 ? await resultsOf(due, turn) : [];
    holder.checks = [...lacked, ...stored.flatMap((result) => result ?? fresh.shift() ?? [])];
  }
}

/** Grades a finished session again from its evidence alone. One that had nothing fair to grade stays as it was. */
export async function regradeSession(options: RegradeOptions): Promise<SessionSummary> {
  const { dir } = options;
  const { events } = readEventFile(join(dir, EVENTS_FILE));
  const summary = summarize(events);
  const { end } = summary;
  // A time limit or a crash, not the checks, decided such a session, and still does.
  const wasStopped = end?.stopped ?? true;
  // A task's verifier needs the container, which is gone.
  const canBeGraded = summary.turns.length > 0 && options.spec.suite.kind !== "harbor";
  if (canBeGraded && (end?.verdict === "failed" || !wasStopped)) {
    await gradeAgain(summary, options);
  }

  const rewritten = events.flatMap((event): SessionEvent[] => {
    const { v, ts } = event;
    const checkEvents = (turn: number | null, results: CheckResult[] = []): SessionEvent[] =>
      results.map((result) => ({ v, seq: 0, ts, type: "check", turn, result }));
    if (event.type === "session_start") return [{ ...event, dir }];
    if (event.type === "turn_end") {
      return [event, ...checkEvents(event.turn, summary.turns[event.turn]?.checks)];
    }
    if (event.type !== "session_end") return event.type === "check" ? [] : [event];
    const verdict = wasStopped
      ? {}
      : { notApplicable: undefined, ...decideVerdict(summary, undefined) };
    const reason = knownFailureOf(options.spec.suite, options.spec.agent);
    const regraded = againstKnownFailure({ ...event, ...verdict }, reason);
    return [...checkEvents(null, summary.checks), regraded];
  });
  const regraded = summarize(rewriteEventFile(join(dir, EVENTS_FILE), rewritten));
  new ProgressFile(dir).finish(progressOf(regraded, end?.ts ?? ""));
  return regraded;
}
