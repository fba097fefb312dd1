/** The first half of a night: fetches and builds the agent, and queues the run. */
import { InputError, messageOf, orNothing } from "@dhelix-e2e/base";
import { CHECKOUT, type RunRequest, refsOf, requireLabel, withFiles } from "@dhelix-e2e/core/run";
import { findDaemon } from "@dhelix-e2e/daemon/control/client";
import type { OpenNight } from "@dhelix-e2e/daemon/queue/nights";
import { type Schedule, ScheduleFiles } from "@dhelix-e2e/daemon/queue/schedule-files";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { git } from "@dhelix-e2e/sandbox";
import { enqueueRequest } from "../runs/queue.ts";
import { subjectOf } from "../runs/subject.ts";

const FETCH_TIMEOUT_MS = 10 * 60_000;
const BUILD_TIMEOUT_MS = 2 * 3_600_000;

/** Moves that one remote-tracking branch, and nothing else in the repository. Throws InputError. */
async function fetchBranch(repository: string, tracking: string): Promise<void> {
  const remotes = (await git(repository, ["remote"])).split("\n").filter(Boolean);
  const remote = remotes.find((name) => tracking.startsWith(`${name}/`));
  if (remote === undefined) {
    throw new InputError(
      `--fetch ${tracking} names no remote of ${repository}.`,
      `Write it like ${remotes[0] ?? "origin"}/main. Its remotes are: ${remotes.join(", ") || "none"}.`,
    );
  }
  const refspec = `+refs/heads/${tracking.slice(remote.length + 1)}:refs/remotes/${tracking}`;
  const args = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, refspec];
  await git(repository, args, `${tracking} could not be fetched.`, FETCH_TIMEOUT_MS);
}

const fitsAsLabel = (name: string): boolean => orNothing(() => requireLabel(name) ?? true) === true;

/** What a schedule runs tonight. The branch that it fetches takes the place of the checkout. Throws InputError. */
export async function requestForNight(
  { name, fetch, build }: Pick<Schedule, "name" | "fetch" | "build">,
  planned: RunRequest,
): Promise<RunRequest> {
  const request = withFiles({ ...planned, build });
  request.label ??= fitsAsLabel(name) ? name : undefined;
  if (fetch === undefined) return request;
  await fetchBranch((await subjectOf(request)).repository, fetch);
  const refs = refsOf(request);
  const versions = refs.length > 0 ? refs.map((ref) => (ref === CHECKOUT ? fetch : ref)) : [fetch];
  return { ...request, against: undefined, versions };
}

async function queueRun(
  night: OpenNight,
  runs: RunDirectory,
  planned: () => RunRequest,
): Promise<string> {
  // A process that was killed may have got as far as the queue.
  const earlier = night.read("planned");
  if (earlier !== undefined && runs.store.has(earlier)) return earlier;
  const { schedule } = night.firing;
  const { queue, priority } = schedule;
  const signal = AbortSignal.timeout(BUILD_TIMEOUT_MS);
  const request = await requestForNight(schedule, planned());
  const run = await enqueueRequest(
    request,
    runs,
    { queue, priority, start: false },
    () => undefined,
    {
      signal,
      onPlanned: ({ manifest }) => night.write("planned", manifest.id),
    },
  ).catch((error: unknown) => {
    throw signal.aborted ? new InputError("The agent was not built within two hours.") : error;
  });
  return run.manifest.id;
}

/** Leaves the night with a run or a problem. `planned` reads the schedule's plan. */
export async function beginNight(
  night: OpenNight,
  runs: RunDirectory,
  planned: () => RunRequest,
): Promise<void> {
  if (night.hasBegun) return;
  const { at, schedule } = night.firing;
  const schedules = new ScheduleFiles(runs.site.files);
  let runId: string;
  try {
    runId = await queueRun(night, runs, planned);
  } catch (error) {
    // A daemon that is stopping is no fault of the night, which the next one begins again.
    if ((await findDaemon(runs.site.files))?.status?.state === "ready") {
      night.write("problem", new SecretMasker().text(messageOf(error)));
    }
    throw error;
  }
  schedules.note(schedule.name, { at, runId });
  night.write("run", runId);
}
