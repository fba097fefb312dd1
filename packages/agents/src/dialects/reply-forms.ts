/** Agents whose model must answer in a form of their own: with edit blocks, or with a call that ends the turn. */

import { mapStrings } from "@dhelix-e2e/base";
import type { ToolDialect, WorkspaceReader } from "@dhelix-e2e/core";
import type { ScriptStep, ToolCallItem } from "@dhelix-e2e/fixtures";
import { UnplayableScript } from "@dhelix-e2e/fixtures/gateway";

export const EDIT_FORMATS = ["search-replace", "whole"] as const;
export type EditFormat = (typeof EDIT_FORMATS)[number];

/** A line of a file that would be taken for the edge of a block. */
const EDGE: Record<EditFormat, RegExp> = {
  "search-replace": /^(?:<{5,9} SEARCH|={5,9}|>{5,9} REPLACE)\s*$/m,
  whole: /^```/m,
};

const asLines = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

function block(format: EditFormat, path: string, before: string, after: string): string {
  if (EDGE[format].test(after) || (format !== "whole" && EDGE[format].test(before))) {
    throw new UnplayableScript(`A line of ${path} would be taken for the edge of an edit block.`);
  }
  const body =
    format === "whole"
      ? asLines(after)
      : `<<<<<<< SEARCH\n${asLines(before)}=======\n${asLines(after)}>>>>>>> REPLACE\n`;
  return `${path}\n\`\`\`\n${body}\`\`\``;
}

/** Words a turn for an agent that has no tools and ends its turn after one reply, which holds all the edits. */
export function asEditBlocks(
  format: EditFormat,
  steps: readonly ScriptStep[],
  read: WorkspaceReader,
): readonly ScriptStep[] {
  const actions = steps.flatMap((step) => step.actions);
  if (actions.length === 0) return steps;
  if (
    steps.some(
      ({ refuse, finish, recall, actions: own }) =>
        refuse || finish || recall || own.some(({ spoil }) => spoil),
    )
  ) {
    throw new UnplayableScript(
      "The script needs several replies in one turn, and the agent takes one.",
    );
  }
  const files = new Map<string, string>();
  for (const action of actions) {
    if (action.verb !== "write" && action.verb !== "edit") {
      throw new UnplayableScript(
        `The script must ${action.verb}, but blocks in a reply can only write and edit. Use a script without that step.`,
      );
    }
    if (action.verb === "write") {
      files.set(action.path, action.content);
      continue;
    }
    const text = files.get(action.path) ?? read(action.path);
    if (!text?.includes(action.old)) {
      throw new UnplayableScript(`The script edits text that ${action.path} does not hold.`);
    }
    files.set(
      action.path,
      text.replace(action.old, () => action.new),
    );
  }
  const blocks = [...files].map(([path, text]) => block(format, path, read(path) ?? "", text));
  const said = steps.flatMap(({ say }) => say ?? []);
  return [{ say: [...said, ...blocks].join("\n\n"), actions: [] }];
}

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
