/** Agents whose model must answer in a form of their own: with edit blocks, or with a call that ends the turn. */

import { mapStrings } from "@dhelix-e2e/base";
import type { ToolDialect } from "@dhelix-e2e/core";
import type { ScriptStep, ToolCallItem } from "@dhelix-e2e/fixtures";
import { asEditBlocks, type EditFormat } from "./edit-blocks.ts";

/** A shell command, or a tool whose arguments may hold `{reply}`. */
export type ClosingCall = { run: string } | { tool: string; arguments: Record<string, unknown> };

export interface ReplyForm {
  edits?: EditFormat;
  endTurn?: ClosingCall;
  /** The call with which a sub-agent must end, and the one with which its parent waits for it. */
  subagents?: { endTurn?: ClosingCall; wait?: ClosingCall };
}

function closed(step: ScriptStep, closing: ClosingCall): ScriptStep {
  if ("run" in closing) return { ...step, actions: [{ verb: "run", command: closing.run }] };
  const args = mapStrings(closing.arguments, (text) =>
    text.replaceAll("{reply}", () => step.say ?? ""),
  );
  return {
    ...step,
    actions: [{ verb: "call", name: closing.tool, arguments: JSON.stringify(args) }],
  };
}

function withClosingCall(
  steps: readonly ScriptStep[],
  closing?: ClosingCall,
): readonly ScriptStep[] {
  const last = steps.at(-1);
  // Only an answer closes a turn. An empty reply or a refusal stays the mishap that it is.
  const isAnswer = Boolean(last?.say || last?.recall);
  if (!closing || !last || !isAnswer || last.actions.length > 0) return steps;
  return [...steps.slice(0, -1), closed(last, closing)];
}

function withSubagentForm(
  steps: readonly ScriptStep[],
  form: ReplyForm["subagents"],
): readonly ScriptStep[] {
  const delegates = ({ actions }: ScriptStep): boolean =>
    actions.some(({ verb }) => verb === "delegate");
  if (!form || !steps.some(delegates)) return steps;
  return steps.flatMap((step) => {
    if (!delegates(step)) return step;
    const subagents = step.subagents?.map((one) => ({
      ...one,
      steps: [...withClosingCall(one.steps, form.endTurn)],
    }));
    return [{ ...step, subagents }, ...(form.wait ? [closed({ actions: [] }, form.wait)] : [])];
  });
}

export function withReplyForm(
  tools: ToolDialect,
  { edits, endTurn, subagents }: ReplyForm,
): ToolDialect {
  const isCall = (call: ToolCallItem, closing: ClosingCall | undefined): boolean => {
    if (!closing) return false;
    if ("tool" in closing) return call.name === closing.tool;
    return tools.interpret(call).some(({ command }) => command?.trim() === closing.run);
  };
  return {
    ...tools,
    rewordTurn(steps, read) {
      const worded = edits ? asEditBlocks(edits, steps, read) : steps;
      return withClosingCall(withSubagentForm(worded, subagents), endTurn);
    },
    endsTurn: (call) => isCall(call, endTurn) || isCall(call, subagents?.endTurn),
  };
}
