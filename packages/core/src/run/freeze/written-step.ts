/** A loaded step as a file spells it: the way back from `StepExpander`. */
import { defined } from "@dhelix-e2e/base";
import type { ScriptRefusal, ScriptStep, StepAction } from "@dhelix-e2e/fixtures";

const durationOf = (ms: number | undefined): string | undefined =>
  ms === undefined ? undefined : `${ms / 1000}s`;

function argumentOf(action: StepAction): unknown {
  switch (action.verb) {
    case "read":
      return action.lines ? { path: action.path, lines: action.lines } : action.path;
    case "search":
    case "find":
      return action.pattern;
    case "run": {
      const timeout = durationOf(action.timeoutMs);
      return timeout ? { command: action.command, timeout } : action.command;
    }
    case "mcp":
      return { tool: action.tool, arguments: action.arguments };
    default: {
      const { verb: _verb, spoil: _spoil, id: _id, ...fields } = action;
      return fields;
    }
  }
}

function writtenRefusal({ retryAfterMs, ...same }: ScriptRefusal): object {
  return defined({ ...same, retryAfter: durationOf(retryAfterMs) });
}

/** For the step of a fault, which has no sub-agents and no repeats. */
export function writtenStep({ actions, usage, refuse, ...same }: ScriptStep): object {
  const calls = actions.map((action) =>
    defined({ [action.verb]: argumentOf(action), spoil: action.spoil, id: action.id }),
  );
  const { inputTokens: input, outputTokens: output, cachedTokens: cached } = usage ?? {};
  return defined({
    ...same,
    ...(calls.length > 1 ? { parallel: calls } : calls[0]),
    usage: usage && defined({ input, output, cached }),
    refuse: refuse && writtenRefusal(refuse),
  });
}
