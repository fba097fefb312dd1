import { setTimeout as delay } from "node:timers/promises";
import { EXIT, exitCodeOf, runVerdict } from "@dhelix-e2e/core/domain/outcome";
import { RedisUnusable } from "@dhelix-e2e/daemon/machine/redis-target";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import type { Cursor, RunReader, RunStanding } from "@dhelix-e2e/daemon/read/reader";
import { SharedReader } from "@dhelix-e2e/daemon/read/shared";
import { say, warn } from "../../output/print.ts";
import { tally } from "../../output/tally.ts";
import { type WhereOptions, withRuns } from "../../process/open-run.ts";
import { ProgressView } from "../../progress/view.ts";

const POLL_MS = 150;
/** How long a daemon or a Redis that goes away under a `tail` has to come back. */
const RESTART_MS = 30_000;

/** Shows what is new in a run each time that it is asked. */
class Follower {
  private readonly cursors = new Map<string, Cursor | undefined>();
  private readonly shownToEnd = new Map<string, string>();
  private reasons = new Set<string>();

  constructor(
    private readonly reader: RunReader,
    private readonly view: ProgressView,
  ) {}

  async catchUp(): Promise<RunStanding> {
    const standing = await this.reader.standing();
    for (const [at, plan] of this.reader.manifest.sessions.entries()) {
      const status = standing.sessions[at]?.status;
      if (status === "waiting" || this.shownToEnd.get(plan.id) === status) continue;
      const { events, cursor } = await this.reader.read(plan.id, this.cursors.get(plan.id));
      this.cursors.set(plan.id, cursor);
      for (const event of events) {
        this.view.show(plan, event);
        if (event.type === "session_end") this.shownToEnd.set(plan.id, event.verdict);
      }
    }
    const reasons = new Set(standing.sessions.flatMap(({ reason }) => reason ?? []));
    for (const reason of reasons) if (!this.reasons.has(reason)) this.view.print(`Waiting: ${reason}`);
    this.reasons = reasons;
    return standing;
  }

  async untilOver(): Promise<RunStanding> {
    let standing = await this.catchUp();
    let troubleSince: number | undefined;
    while (standing.phase === "active") {
      await delay(POLL_MS);
      const next = await this.catchUp().catch((error: unknown) => {
        if (error instanceof RedisUnusable) return error;
        throw error;
      });
      const isAway = next instanceof Error || (next.phase === "interrupted" && this.reader.placement !== undefined);
      if (isAway && troubleSince === undefined) {
        this.view.print(
          `${next instanceof Error ? "Redis" : "The daemon"} is away; waiting ${RESTART_MS / 1000}s for it.`,
        );
      }
      troubleSince = isAway ? (troubleSince ?? Date.now()) : undefined;
      if (troubleSince !== undefined && Date.now() - troubleSince < RESTART_MS) continue;
      if (next instanceof Error) throw next;
      standing = next;
    }
    return standing;
  }
}

export async function follow(runs: RunDirectory, reference: string): Promise<void> {
  const reader = await runs.open(reference);
  const { id, settings } = reader.manifest;
  const view = await ProgressView.open(reader.manifest);
  process.once("SIGINT", () => {
    view.close();
    say(`Detached. The run goes on; \`dhelix-e2e cancel ${id}\` stops it.`);
    process.exit(EXIT.interrupted);
  });
  const standing = await new Follower(reader, view).untilOver().finally(() => view.close());
  const state = await reader.state();
  const isOwnOut = settings.out !== undefined && reader.placement?.origin === runs.connection.site.machine;
  if (isOwnOut && reader instanceof SharedReader && (await reader.claimPublishing())) {
    await (await import("@dhelix-e2e/reports/publish")).publishRun(state);
  }
  if (standing.note !== undefined) warn(standing.note);
  say(`Run ${id} ${runVerdict(state)}: ${tally(standing.sessions).text}. Report: dhelix-e2e report ${id}`);
  process.exitCode = exitCodeOf(state) || (standing.note === undefined ? EXIT.passed : EXIT.unusable);
}

export function tail(reference: string, where: WhereOptions): Promise<void> {
  return withRuns(where, (runs) => follow(runs, reference));
}
