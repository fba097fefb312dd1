/** Agents whose model must answer in a form of their own: with edit blocks, or with a call that ends the turn. */

import { mapStrings } from "@dhelix-e2e/base";
import type { ToolDialect } from "@dhelix-e2e/core";
import type { ScriptStep } from "@dhelix-e2e/fixtures";
import { asEditBlocks, type EditFormat } from "./edit-blocks.ts";

/** A shell command, or a tool whose arguments may hold `{reply}`. */
export type ClosingCall = { run: string } | { tool: string; arguments: Record<string, unknown> };

export interface ReplyForm {
  edits?: EditFormat;
  endTurn?: ClosingCall;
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

export function withReplyForm(tools: ToolDialect, { edits, endTurn }: ReplyForm): ToolDialect {
  return {
    ...tools,
    rewordTurn(steps, read) {
      const worded = edits ? asEditBlocks(edits, steps, read) : steps;
      const last = worded.at(-1);
      // Only an answer closes a turn. An empty reply or a refusal stays the mishap that it is.
      const isAnswer = Boolean(last?.say || last?.recall);
      if (!endTurn || !last || !isAnswer || last.actions.length > 0) return worded;
      return [...worded.slice(0, -1), closed(last, endTurn)];
    },
    endsTurn(call) {
      if (!endTurn) return false;
      if ("tool" in endTurn) return call.name === endTurn.tool;
      return tools.interpret(call).some(({ command }) => command?.trim() === endTurn.run);
    },
  };
}
