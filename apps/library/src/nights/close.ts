/** The second half of a night: keeps its reports, compares it, and tells the user. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf, neutralize, writeAtomically } from "@dhelix-e2e/base";
import { EXIT, pluginsIn } from "@dhelix-e2e/core";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import {
  defaultReportsFolder,
  folderNameOf,
  lastGoodReport,
  type NightResult,
  type OpenNight,
  RESULT_FILE,
} from "@dhelix-e2e/daemon/queue/nights";
import { ScheduleFiles } from "@dhelix-e2e/daemon/queue/schedule-files";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import {
  answerOf,
  buildReport,
  type Comparison,
  clip,
  compareReports,
  describeOutcome,
  hasScored,
  isTrial,
  type Report,
  readReportFile,
  writeComparison,
  writeReports,
} from "@dhelix-e2e/reports";
import { lastLines, OutputTail, outsideHook, ProcessSet } from "@dhelix-e2e/sandbox";

const NOTIFY_TIMEOUT_MS = 10 * 60_000;
const MAX_MESSAGE = 4000;
/** A night with a greater share of sessions that have no result is no base for others. */
const MAX_APART = 0.2;

type Outcome = keyof typeof OUTCOMES;
type Judged = { outcome: Outcome; message: string; baseRunId?: string };

/** A night that could be a regression is not good, or the base would sink with it. */
const OUTCOMES = {
  first: { code: EXIT.passed, isGood: true },
  improved: { code: EXIT.passed, isGood: true },
  "no difference detected": { code: EXIT.passed, isGood: true },
  "too few repeats": { code: EXIT.passed, isGood: false },
  regressed: { code: EXIT.failed, isGood: false },
  "not comparable": { code: EXIT.unusable, isGood: false },
  errored: { code: EXIT.unusable, isGood: false },
  skipped: { code: EXIT.unusable, isGood: false },
};

function asFirst({ sessions }: Report): Judged {
  const applicable = sessions.filter((one) => (one.notApplicable ?? one.leftOut) === undefined);
  const apart = applicable.filter((session) => !isTrial(session));
  return sessions.some(hasScored) && apart.length < MAX_APART * applicable.length
    ? {
        outcome: "first",
        message: "No good night ran these suites before, so this one is the base.",
      }
    : {
        outcome: "not comparable",
        message: "Too little passed or had a result for it to be a base.",
      };
}

async function againstLastGood(
  report: Report,
  basePath: string | undefined,
  dir: string,
): Promise<Judged> {
  if (basePath === undefined) return asFirst(report);
  const base = readReportFile(basePath);
  let comparison: Comparison;
  try {
    comparison = compareReports(base, report);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The plan has changed, or nothing has a result.
    return asFirst(report);
  }
  await writeComparison(comparison, report, dir);
  const { answer, message } = answerOf(comparison, report.sessions);
  return { outcome: answer, message, baseRunId: base.runId };
}

async function judgeNight(
  night: OpenNight,
  runs: RunDirectory,
  folder: string,
  dir: string,
): Promise<Judged> {
  const { at, schedule, blockedSince } = night.firing;
  if (blockedSince !== undefined) {
    const message = `The night that began at ${blockedSince} has not ended. See \`dhelix-e2e status\`.`;
    return { outcome: "skipped", message };
  }
  const problem = night.read("problem");
  if (problem !== undefined) return { outcome: "errored", message: problem };
  const state = await (await runs.open(night.read("run") ?? "")).state();
  await writeReports(
    state,
    dir,
    builtInPlugins.with(pluginsIn(runs.store.inputs(state.manifest.id))),
  );
  const report = buildReport(state);
  const { comparison, sessions } = report;
  const tally = describeOutcome(sessions);
  if (report.verdict === "cancelled" && comparison) {
    return { outcome: "errored", message: `The run was cut short. ${tally}` };
  }
  const judged = comparison
    ? { outcome: comparison.answer, message: comparison.message }
    : await againstLastGood(report, lastGoodReport(folder, schedule.name, at), dir);
  return { ...judged, message: `${judged.message} ${tally}` };
}

/** The result reaches the user's command only as variables and files. Resolves to what went wrong. */
async function notify(
  command: string,
  cwd: string,
  result: NightResult,
  dir: string,
): Promise<string | undefined> {
  const child = new ProcessSet().spawn({
    command: ["/bin/sh", "-c", command],
    cwd,
    env: outsideHook({
      DHELIX_E2E_NIGHT_SCHEDULE: result.schedule,
      DHELIX_E2E_NIGHT_OUTCOME: result.outcome,
      DHELIX_E2E_NIGHT_CODE: `${result.code}`,
      DHELIX_E2E_NIGHT_MESSAGE: result.message,
      DHELIX_E2E_NIGHT_RUN: result.runId ?? "",
      DHELIX_E2E_NIGHT_REPORTS: dir,
    }),
    watchdog: true,
  });
  const output = new OutputTail().follow(child.stdout, child.stderr);
  const timer = setTimeout(child.kill, NOTIFY_TIMEOUT_MS);
  const { code, description } = await child.exited;
  clearTimeout(timer);
  return code === 0 ? undefined : `The --notify command ${description}. ${lastLines(output.text)}`;
}

const presentable = (text: string): string =>
  clip(neutralize(new SecretMasker().text(text)), MAX_MESSAGE).trim();

function resultOf(night: OpenNight, { outcome, message, baseRunId }: Judged): NightResult {
  const { at, schedule } = night.firing;
  return {
    formatVersion: 1,
    schedule: schedule.name,
    at,
    outcome,
    ...OUTCOMES[outcome],
    message: presentable(message),
    runId: night.read("run") ?? null,
    baseRunId: baseRunId ?? null,
  };
}

/** Whatever goes wrong on the way becomes the night's outcome, so that the user still hears of it. */
async function settle(
  night: OpenNight,
  runs: RunDirectory,
): Promise<{ result: NightResult; dir: string }> {
  const folder = night.firing.schedule.reports ?? defaultReportsFolder(runs.site.home);
  const dir = join(folder, folderNameOf(night.firing));
  const failed = (error: unknown): Judged => ({ outcome: "errored", message: messageOf(error) });
  const result = resultOf(night, await judgeNight(night, runs, folder, dir).catch(failed));
  try {
    writeAtomically(join(dir, RESULT_FILE), `${JSON.stringify(result, null, 2)}\n`, {
      durable: true,
    });
    return { result, dir };
  } catch (error) {
    return { result: resultOf(night, failed(error)), dir };
  }
}

export async function closeNight(night: OpenNight, runs: RunDirectory): Promise<void> {
  const { at, schedule, blockedSince } = night.firing;
  const { result, dir } = await settle(night, runs);
  const { outcome, runId, message } = result;
  let problem = outcome === "errored" ? message : undefined;
  if (schedule.notify !== undefined) {
    const cwd = existsSync(schedule.cwd) ? schedule.cwd : runs.site.home;
    // Claimed before it runs: a command that was cut short may already have had its effect.
    const trouble = night.claim("told")
      ? await notify(schedule.notify, cwd, result, dir)
      : "The --notify command may have been cut short, and was not run again.";
    if (trouble !== undefined) problem = presentable(`${problem ?? ""} ${trouble}`);
  }
  const last = { at, runId: runId ?? undefined, outcome, reports: dir, problem };
  if (blockedSince === undefined) new ScheduleFiles(runs.site.files).note(schedule.name, last);
  night.remove();
}
