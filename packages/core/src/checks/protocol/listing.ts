import type { AgentEvent } from "../../domain/agent.ts";
import type { TurnRecord } from "../../domain/summary.ts";

function describe(event: AgentEvent, conversation: string): string {
  const tool = event.type === "tool_start" ? event.name : "";
  const text =
    event.type === "text" ? event.text : (event.type === "tool_end" && event.output) || "";
  const error =
    event.type === "error"
      ? event.message
      : event.type === "tool_end" && event.failed
        ? "the tool failed"
        : "";
  const id = JSON.stringify(conversation);
  const name = JSON.stringify(tool);
  const why = JSON.stringify(error);
  return `type=${event.type} conversation=${id} tool=${name} text=${text.length} error=${why}`;
}

/** One line for each of the agent's events: enough to see where parsing or turn detection broke. */
export function listEvents(turns: readonly TurnRecord[]): string {
  let conversation = "";
  const lines = turns.flatMap(({ index, agentEvents }) =>
    agentEvents.map((event, at) => {
      if (event.type === "conversation") conversation = event.id;
      return `turn ${index} event ${at}: ${describe(event, conversation)}`;
    }),
  );
  return (
    lines.join("\n") ||
    "The agent printed no event that could be read. See its raw log and stderr.log."
  );
}
