import { groupBy } from "@dhelix-e2e/base";
import type { RunManifest, SessionPlan, SessionSummary } from "@dhelix-e2e/core";
import { areDecided } from "../compare/versions.ts";
import type { SessionReport } from "../model/schema.ts";
import { lineupOf, sessionReport } from "./report.ts";

/** Undefined for a session that has not ended. */
type ReadEnded = (plan: SessionPlan) => Promise<SessionSummary | undefined>;

/** Says, while a run goes on, whether its comparison needs more sessions. It reads each session once. */
export class DecisionWatch {
  private readonly rounds: SessionPlan[][];
  private readonly ended = new Map<string, SessionReport>();
  private decided = false;
  private latestLook: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly manifest: RunManifest,
    private readonly read: ReadEnded,
  ) {
    const sessions = manifest.settings.untilDecided ? manifest.sessions : [];
    this.rounds = groupBy(sessions, ({ repeat }) => repeat);
  }

  isDecided(): Promise<boolean> {
    const look = this.latestLook.then(() => this.look());
    this.latestLook = look.catch(() => undefined);
    return look;
  }

  private async look(): Promise<boolean> {
    for (let round = this.rounds[0]; round && !this.decided; round = this.rounds[0]) {
      for (const plan of round.filter(({ id }) => !this.ended.has(id))) {
        const summary = await this.read(plan);
        if (!summary) return false;
        this.ended.set(plan.id, sessionReport(plan, summary));
      }
      this.rounds.shift();
      this.decided = areDecided([...this.ended.values()], lineupOf(this.manifest));
    }
    return this.decided;
  }
}
