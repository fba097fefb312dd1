import { formatDuration } from "@dhelix-e2e/base/input";
import type { BackgroundWaits } from "@dhelix-e2e/fixtures/replay";
import type { Limits } from "../domain/limits.ts";
import { type StopSwitch, timeLimitStop } from "../domain/stop.ts";
import type { BackgroundWork } from "./background.ts";

/** A command that is left running may be meant never to end, so its time is short and running out is no failure. */
const MAX_COMMAND_WAIT_MS = 120_000;
/** How long an agent may take to begin telling the model that some work has ended. */
const NOTICE_MS = 10_000;

/**
 * A command that is not meant to end.
 * Takes "npm run dev", "mvn spring-boot:run", "node server.js" and "tsc --watch"; leaves "npm test" and "make serve-test".
 */
const SERVER =
  /\b(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve|preview|watch)(?!\S)|\b(?:spring-boot:run|bootRun|runserver|http\.server)\b|\bnode (?!\S*test)\S*server\.[cm]?[jt]s\b|--watch(?!\S)|\btail -f\b/;

/** A line lasts as long as its last command, so "npm start & sleep 2; npm test" ends. */
export function isServer(line: string): boolean {
  const commands = line.trim().split(/&&|;|\n|\s&\s/);
  return SERVER.test(commands.findLast((command) => command.trim() !== "") ?? "");
}

/** All the waiting that a session does for its agent's background work. */
export class Waits implements BackgroundWaits {
  constructor(
    private readonly work: BackgroundWork,
    private readonly limits: Limits,
    private readonly stopSwitch: StopSwitch,
  ) {}

  private get commandMs(): number {
    const { commandTimeoutMs, turnTimeoutMs } = this.limits;
    return Math.min(commandTimeoutMs, turnTimeoutMs, MAX_COMMAND_WAIT_MS);
  }

  async ended(call: string): Promise<void> {
    await this.until(() => !this.work.isRunning(call), this.commandMs);
  }

  async atMostUntilLimit(event: Promise<void>): Promise<void> {
    await this.within(event, this.commandMs);
  }

  /** A prompt that arrives while the agent answers its own notification would become part of that answer. */
  async untilIdle(): Promise<void> {
    await this.withinTurnLimit(() => this.followUps());
  }

  /** After the last turn. A sub-agent or a follow-up that outlasts a turn's time limit fails the session. */
  async untilDone(): Promise<void> {
    const { work } = this;
    const startedAt = performance.now();
    const awaited = new Set<string>();
    const commandsLeft = (): string[] =>
      work
        .running("command")
        .filter((call) => !awaited.has(call))
        .filter((call) => !isServer(work.useOf(call)?.actions[0]?.command ?? ""));
    // Each of these may begin another.
    do {
      const commands = commandsLeft();
      for (const call of commands) awaited.add(call);
      await Promise.all(commands.map((call) => this.ended(call)));
      await this.withinTurnLimit(async () => {
        await this.until(() => work.running("agent").length === 0);
        await this.followUps();
      });
    } while (!this.stopSwitch.reason && commandsLeft().length + work.running("agent").length > 0);
    work.conclude(Math.round((performance.now() - startedAt) / 1000) * 1000);
  }

  private async followUps(): Promise<void> {
    const { work } = this;
    do {
      await this.until(() => work.isBusy || !work.owesNotice, NOTICE_MS);
      if (!work.isBusy) work.stopAwaitingNotices();
      await this.until(() => !work.isBusy);
    } while (work.owesNotice && !this.stopSwitch.reason);
  }

  private async withinTurnLimit(wait: () => Promise<void>): Promise<void> {
    const { turnTimeoutMs } = this.limits;
    const message = `The agent's background work ran past its limit of ${formatDuration(turnTimeoutMs)}.`;
    const disarm = this.stopSwitch.stopAfter(turnTimeoutMs, timeLimitStop(message));
    await wait();
    disarm();
  }

  private async until(holds: () => boolean, limitMs?: number): Promise<void> {
    if (holds()) return;
    let unwatch: (() => void) | undefined;
    const event = new Promise<void>((resolve) => {
      unwatch = this.work.watch(() => holds() && resolve());
    });
    await this.within(event, limitMs);
    unwatch?.();
  }

  private async within(event: Promise<void>, limitMs: number | undefined): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const expired = new Promise<void>((resolve) => {
      if (limitMs !== undefined) timer = setTimeout(resolve, limitMs);
    });
    await Promise.race([event, expired, this.stopSwitch.thrown]);
    clearTimeout(timer);
  }
}
