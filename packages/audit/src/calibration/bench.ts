/** Lets an experiment call an agent's tools one at a time, as if they were functions. */

import type { Call } from "@dhelix-e2e/agents";
import type { WorkspaceReader } from "@dhelix-e2e/core";
import { contentOf, type Item, type ScriptStep, type ToolSpec } from "@dhelix-e2e/fixtures";
import type { Generation } from "@dhelix-e2e/fixtures/gateway";
import type { Sandbox } from "@dhelix-e2e/sandbox";
import { FolderView } from "@dhelix-e2e/sandbox/workspace";
import type { Lab } from "./lab.ts";

const PROMPT = "Tidy the notes of order 5182.";
const DONE: ScriptStep = { say: "It is done.", actions: [] };
/** A tool that takes longer is waiting: for the user, or for the network. */
const PATIENCE_MS = 15_000;
const LAUNCH_MS = 45_000;
const MAX_SESSIONS = 8;
/** An agent that asks this often beside its work takes no answer of ours. */
const MAX_ASIDES = 12;
const LIMITS = { turnTimeoutMs: 600_000, maxExchanges: 600 };

export interface Outcome {
  /** `ended` is a turn that ended in good order, and `broke` one that did not. */
  fate: "answered" | "delegated" | "ended" | "broke" | "hung";
  /** All that the agent then added to the history, and the tool's result alone. */
  text: string;
  result: string;
}

const without = (fate: Outcome["fate"]): Outcome => ({ fate, text: "", result: "" });

function outcomeIn(items: readonly Item[], fate: Outcome["fate"]): Outcome {
  const said = items.findLastIndex(({ kind }) => kind === "tool_call" || kind === "assistant");
  const added = items.slice(said + 1);
  const result = added.find(({ kind }) => kind === "tool_result");
  return { fate, text: added.map(contentOf).join("\n"), result: result ? contentOf(result) : "" };
}

/** A call may end the turn, or never return. The next call then gets a new session, with the starting files. */
export class Bench {
  offered: readonly ToolSpec[] = [];
  workspace = "/";
  read: WorkspaceReader = () => undefined;
  hasNoNetwork = false;
  sessions = 0;
  private running?: { over?: Promise<unknown>; sandbox?: Sandbox; isClosed?: boolean };
  /** Answers the request for work that is waiting. */
  private reply?: (step: ScriptStep) => void;
  private settle: (outcome: Outcome) => void = () => {};
  private asides: Generation[] = [];

  constructor(
    private readonly lab: Lab,
    private readonly files: Record<string, string>,
  ) {}

  /** Whether a request that offers tools now waits for its reply. */
  async open(): Promise<boolean> {
    if (this.reply) return true;
    await this.close();
    if (++this.sessions > MAX_SESSIONS) return false;
    const running: NonNullable<Bench["running"]> = {};
    this.running = running;
    const first = this.next();
    running.over = this.lab
      .play({
        turns: [{ prompt: PROMPT }],
        files: this.files,
        limits: LIMITS,
        prepare: async ({ sandbox }) => {
          const files = new FolderView(sandbox.host.workspace);
          running.sandbox = sandbox;
          this.workspace = sandbox.inside.workspace;
          this.hasNoNetwork = sandbox.hasNoNetwork === true;
          this.read = (path): string | undefined => files.readText(path);
        },
        improvise: (generation) => (running.isClosed ? DONE : this.hear(generation)),
      })
      .then(({ summary }) =>
        this.settle(without(summary.turns[0]?.status === "completed" ? "ended" : "broke")),
      );
    // `close` throws what went wrong.
    running.over.catch(() => this.settle(without("broke")));
    await this.within(LAUNCH_MS, first);
    return this.reply !== undefined;
  }

  /** Each call has a reply to itself, since some agents run only a reply's first. With none, the model just answers. */
  async call(call?: Call): Promise<Outcome> {
    if (!(await this.open())) return without("broke");
    const outcome = this.next();
    this.answer(call ? { actions: [{ verb: "call", ...call }] } : DONE);
    return this.within(PATIENCE_MS, outcome);
  }

  async close(): Promise<void> {
    if (!this.running) return;
    this.running.isClosed = true;
    this.answer(DONE);
    await this.running.sandbox?.close();
    await this.running.over;
  }

  private answer(step: ScriptStep): void {
    this.reply?.(step);
    this.reply = undefined;
  }

  private next(): Promise<Outcome> {
    this.asides = [];
    return new Promise((resolve) => {
      this.settle = resolve;
    });
  }

  private async within(ms: number, pending: Promise<Outcome>): Promise<Outcome> {
    const timer = setTimeout(() => this.settle(without("hung")), ms);
    const outcome = await pending;
    clearTimeout(timer);
    if (!this.reply) await this.close();
    return outcome;
  }

  private hear(generation: Generation): ScriptStep | Promise<ScriptStep> {
    const { request, side, subagent } = generation;
    const holdsPrompt = request.items.some((item) => contentOf(item).includes(PROMPT));
    if (side || subagent || this.reply || request.tools.length === 0 || !holdsPrompt) {
      if (this.asides.push(generation) > MAX_ASIDES) this.settle(without("hung"));
      return DONE;
    }
    this.offered = request.tools;
    const hasDelegated = this.asides.some((aside) => aside.subagent);
    return new Promise((resolve) => {
      this.reply = resolve;
      this.settle(outcomeIn(request.items, hasDelegated ? "delegated" : "answered"));
    });
  }
}
