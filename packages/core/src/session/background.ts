/** The agent's work that outlasts its tool call, and how it ends. */

import { formatDuration } from "@dhelix-e2e/base/input";
import {
  type BackgroundReader,
  type Outcome,
  type Task,
  type ToolCallItem,
  type ToolResultItem,
  toolCallsOf,
} from "@dhelix-e2e/fixtures";
import type { Exchange, Generation } from "@dhelix-e2e/fixtures/gateway";
import type { AgentEvent } from "../domain/agent.ts";
import type { ToolUse } from "../domain/summary.ts";
import type { Evidence } from "./evidence/evidence.ts";

/** What the agent's own events say of one piece of work. */
interface Job {
  kind: "command" | "agent";
  /** Whether the agent tells the model of its end, in a request of its own if need be. */
  notifies: boolean;
  outcome?: Outcome;
  output?: string;
}

/** A task as far as the event log has it. */
interface Logged extends Pick<Task, "id" | "call"> {
  polls: Set<string>;
  hasEnded: boolean;
  /** The model has been told of its end, perhaps in a request that is not yet logged. */
  reportedEnd?: { outcome: Outcome; text: string };
}

/**
 * Follows background work on the wire and in the agent's events. An outcome is logged when a request of a turn shows it
 * to the model, and otherwise after the last turn. So what a turn's checks see does not depend on timing.
 */
export class BackgroundWork {
  /** By the id of the call that began each. */
  private readonly jobs = new Map<string, Job>();
  private readonly tasks = new Map<string, Logged>();
  private readonly openCalls = new Set<string>();
  private readonly listeners = new Set<() => void>();
  /** Whether the agent is answering a notification of its own. */
  isBusy = false;

  constructor(
    private readonly evidence: Evidence,
    private readonly reader: BackgroundReader,
  ) {}

  /** Whether the session has had any. */
  get exists(): boolean {
    return this.tasks.size > 0 || this.jobs.size > 0;
  }

  /** Whether work has ended that the agent is yet to tell the model of. */
  get owesNotice(): boolean {
    return [...this.jobs].some(([call, { notifies, outcome }]) => {
      const task = this.tasks.get(call);
      const isNews = notifies && outcome !== undefined && outcome !== "stopped";
      return isNews && task && !task.reportedEnd;
    });
  }

  /** The calls whose work is running, and whose end the agent will report. */
  running(kind: Job["kind"]): string[] {
    const isAwaited = ([call, job]: [string, Job]): boolean =>
      job.kind === kind && !job.outcome && (!job.notifies || this.tasks.has(call));
    return [...this.jobs].filter(isAwaited).map(([call]) => call);
  }

  isRunning(call: string): boolean {
    return this.jobs.has(call) ? !this.jobs.get(call)?.outcome : this.openCalls.has(call);
  }

  /** Stops expecting the agent to tell the model of what has ended so far. */
  stopAwaitingNotices(): void {
    for (const job of this.jobs.values()) if (job.outcome) job.notifies = false;
  }

  useOf(call: string): ToolUse | undefined {
    return this.evidence.summary.turns
      .flatMap(({ toolUses }) => toolUses)
      .findLast(({ id }) => id === call);
  }

  /** Calls `listener` after every change, until the returned function is called. */
  watch(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  agentEvent(event: AgentEvent): void {
    switch (event.type) {
      case "tool_start":
        this.openCalls.add(event.id);
        return;
      case "background_start":
        this.jobs.set(event.id, { kind: event.kind, notifies: event.notifies ?? false });
        break;
      case "background_end":
        this.end(event.id, event.outcome);
        break;
      case "tool_end":
        this.openCalls.delete(event.id);
        // An agent that notifies ends the call at once, and the work later.
        if (this.jobs.get(event.id)?.notifies === false) {
          this.end(event.id, event.failed ? "failed" : "succeeded", event.output);
        }
        break;
      case "follow_up_end":
        this.isBusy = false;
        break;
      default:
        return;
    }
    this.changed();
  }

  /** The agent's process has ended, and all its work with it. */
  agentExited(): void {
    for (const call of this.jobs.keys()) this.end(call, "stopped");
    this.openCalls.clear();
    this.isBusy = false;
    this.changed();
  }

  /** Whether a result leaves its work running. A poll that finds it running begins nothing. */
  begins(call: ToolCallItem, result: ToolResultItem): boolean {
    // An agent may give a new task the id of one that has ended.
    const unfinished = this.known().filter((task) => !this.tasks.get(task.call.id)?.reportedEnd);
    const task = this.reader
      .tasksIn([call, { ...result, id: call.id }], unfinished)
      .find((one) => one.call === call);
    if (!task) return false;
    this.tasks.set(call.id, { id: task.id, call, polls: new Set(), hasEnded: false });
    if (this.openCalls.has(call.id) && !this.jobs.has(call.id)) {
      this.jobs.set(call.id, { kind: "command", notifies: false });
    }
    return true;
  }

  /** Call it after the request's results have been logged. */
  request({ request, followsUp, side }: Generation): void {
    if (this.tasks.size === 0) return;
    if (followsUp !== undefined && !side) this.isBusy = true;
    for (const { call, reports } of this.reader.tasksIn(request.items, this.known())) {
      const logged = this.tasks.get(call.id);
      if (!logged) continue;
      for (const { item, text, outcome, isPoll } of reports) {
        if (outcome) logged.reportedEnd ??= { outcome, text: isPoll ? "" : text };
        if (!isPoll || item.kind !== "tool_result" || logged.polls.has(item.id)) continue;
        logged.polls.add(item.id);
        this.log(call.id, { text, isOutput: true });
      }
      if (followsUp === undefined && logged.reportedEnd) this.logEnd(logged, logged.reportedEnd);
    }
    this.changed();
  }

  exchange({ followsUp, side, reply }: Exchange): void {
    const isAnswer = reply.error === undefined && toolCallsOf(reply.items).length === 0;
    if (followsUp === undefined || side || !isAnswer) return;
    this.isBusy = false;
    this.changed();
  }

  /** Logs every outcome that is known by now. */
  conclude(waitedMs: number): void {
    for (const [call, logged] of this.tasks) {
      const { outcome, output } = this.jobs.get(call) ?? {};
      if (output && !logged.hasEnded) this.log(call, { text: output, isOutput: true });
      const ending = logged.reportedEnd ?? (outcome && { outcome, text: "" });
      if (ending) this.logEnd(logged, ending);
      const command = this.useOf(call)?.actions[0]?.command;
      if (ending || command === undefined) continue;
      const message = `No end of \`${command.slice(0, 80)}\` was seen, ${formatDuration(waitedMs)} after the last turn, so it has not succeeded.`;
      this.evidence.notify("info", message);
    }
  }

  private known(): Task[] {
    return [...this.tasks.values()].map(({ id, call }) => ({ id, call, reports: [] }));
  }

  private end(call: string, outcome: Outcome, output?: string): void {
    const job = this.jobs.get(call);
    if (!job || job.outcome) return;
    job.outcome = outcome;
    job.output = output;
  }

  private logEnd(logged: Logged, ending: { outcome: Outcome; text: string }): void {
    if (logged.hasEnded) return;
    logged.hasEnded = true;
    this.log(logged.call.id, ending);
  }

  private log(id: string, update: { text: string; outcome?: Outcome; isOutput?: boolean }): void {
    const turn = this.useOf(id)?.turn;
    if (turn !== undefined) this.evidence.emit({ type: "tool_update", turn, id, ...update });
  }

  private changed(): void {
    for (const listener of this.listeners) listener();
  }
}
