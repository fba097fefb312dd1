import { dirname, resolve } from "node:path";
import { defined, InputError, mapStrings } from "@dhelix-e2e/base";
import { milliseconds, readDataFile, readTextFile } from "@dhelix-e2e/base/input";
import type { Script, ScriptRefusal, ScriptStep, StepAction, Usage } from "@dhelix-e2e/fixtures";
import type { FaultSpec } from "../domain/faults.ts";
import { numbered, writtenOut } from "../domain/long-text.ts";
import { mcpMark } from "../domain/mcp.ts";
import type { WrittenFault } from "./fault-schema.ts";
import {
  hasVerb,
  scriptFileSchema,
  type WrittenAction,
  type WrittenRefusal,
  type WrittenStep,
} from "./script-schema.ts";

const MAX_EXPANDED_LENGTH = 64 * 1024 * 1024;
const MAX_STEPS = 100_000;

function usageOf({ input, output, cached }: NonNullable<WrittenStep["usage"]>): Partial<Usage> {
  return defined({ inputTokens: input, outputTokens: output, cachedTokens: cached });
}

function refusalOf(given: WrittenRefusal): ScriptRefusal {
  const { as, status = 500, message = "", html, retryAfter, inStream } = given;
  const error = as === undefined ? { status, message, html } : { as };
  return defined({ ...error, retryAfterMs: milliseconds(retryAfter), inStream });
}

/** Writes out the steps of one file: its repetitions, long texts and `from` files. Throws InputError. */
export class StepExpander {
  readonly sources: string[];
  private steps = 0;
  private length = 0;

  constructor(private readonly path: string) {
    this.sources = [path];
  }

  expand(written: readonly WrittenStep[]): ScriptStep[] {
    return written.flatMap((given) => {
      const once = given.steps ? this.expand(given.steps) : [this.stepOf(given)];
      const steps = given.optional ? once.map((step) => ({ ...step, optional: true })) : once;
      if (typeof given.repeat !== "number") return steps;
      this.count(steps, given.repeat);
      const round = (_: unknown, at: number): ScriptStep[] =>
        mapStrings(steps, (text) => numbered(text, at + 1));
      return Array.from({ length: given.repeat }, round).flat();
    });
  }

  fault(written: WrittenFault): FaultSpec {
    return defined({ ...written, step: written.step && this.expand([written.step])[0] });
  }

  private count(steps: readonly ScriptStep[], times: number): void {
    this.steps += steps.length * times;
    this.length += JSON.stringify(steps).length * times;
    if (this.steps <= MAX_STEPS && this.length <= MAX_EXPANDED_LENGTH) return;
    throw new InputError(
      `The script in ${this.path} is over the limit of ${MAX_STEPS} steps or 64 MiB once it is written out.`,
      'Lower a "repeat", or use "repeat: forever".',
    );
  }

  private stepOf(given: WrittenStep): ScriptStep {
    const delegations = given.delegate && [given.delegate].flat();
    const { subagents = delegations } = given;
    const actions = given.parallel ?? (hasVerb(given) ? [given] : []);
    const step = defined({
      say: given.say,
      actions: delegations
        ? delegations.map(({ prompt }) => ({ verb: "delegate" as const, prompt }))
        : actions.map((one) => defined({ ...this.actionOf(one), spoil: one.spoil, id: one.id })),
      think: given.think,
      recall: given.recall,
      finish: given.finish,
      finishReason: given.finishReason,
      usage: given.usage && usageOf(given.usage),
      form: given.form,
      refuse: given.refuse && refusalOf(given.refuse),
      breakdown: given.breakdown,
      subagents: subagents?.map(({ prompt, steps }) => ({
        prompt,
        steps: this.expand(steps),
      })),
    });
    this.count([step], 1);
    return step;
  }

  private actionOf({ write, edit, read, search, find, run, mcp, call }: WrittenAction): StepAction {
    if (write?.from !== undefined) {
      const file = resolve(dirname(this.path), write.from);
      this.sources.push(file);
      return { verb: "write", path: write.path, content: readTextFile(file) };
    }
    if (write) return { verb: "write", path: write.path, content: writtenOut(write.content ?? "") };
    if (edit) return { verb: "edit", ...edit };
    if (typeof read === "string") return { verb: "read", path: read };
    if (read) return { verb: "read", ...read };
    if (search !== undefined) return { verb: "search", pattern: search };
    if (find !== undefined) return { verb: "find", pattern: find };
    if (typeof run === "object")
      return { verb: "run", command: run.command, timeoutMs: milliseconds(run.timeout) };
    const given = (mcp ?? call)?.arguments ?? {};
    const text = typeof given === "string" ? given : JSON.stringify(given);
    if (mcp) return { verb: "mcp", tool: mcp.tool, mark: mcpMark(mcp.tool), arguments: text };
    if (!call) return { verb: "run", command: run ?? "" };
    return { verb: "call", name: call.name, arguments: text };
  }
}

/** A script, and the files that it was read from. Throws InputError. */
export function loadScript(path: string): { script: Script; sources: string[] } {
  const expander = new StepExpander(path);
  const { turns } = readDataFile(path, scriptFileSchema);
  return { script: turns.map(({ steps }) => expander.expand(steps)), sources: expander.sources };
}
