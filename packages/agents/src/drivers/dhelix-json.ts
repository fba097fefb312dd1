import { asString, type JsonObject } from "@dhelix-e2e/base";
import type { AgentEvent } from "@dhelix-e2e/core";
import { failedTurn } from "./output.ts";
import { jsonLinesProtocol } from "./persistent.ts";

/** Deltas are skipped because the result repeats them. */
function read(event: JsonObject): AgentEvent[] {
  const id = asString(event.id);
  switch (event.type) {
    case "session":
      return [{ type: "conversation", id: asString(event.sessionId) }];
    case "tool-start":
      return [{ type: "tool_start", id, name: asString(event.name) }];
    case "tool-complete":
      return [{ type: "tool_end", id, failed: event.isError === true }];
    case "error":
      return failedTurn(asString(event.error));
    case "result": {
      const events: AgentEvent[] = [{ type: "text", text: asString(event.text) }];
      if (event.sessionId) events.unshift({ type: "conversation", id: asString(event.sessionId) });
      if (event.aborted === true) events.push({ type: "error", message: "it aborted the turn" });
      return [...events, { type: "turn_end" }];
    }
    default:
      return [];
  }
}

/** What dhelix prints as stream-json. The reference agent and dhelix-lib also take their prompts as lines. */
export const dhelixJson = jsonLinesProtocol({
  id: "dhelix-json",
  // An agent that knows only prompts would take the other lines for prompts too.
  means: [],
  read,
  ask(prompt, { context: { userWill = [] }, resumes }) {
    // A field that the suite does not need is left out.
    const keep = userWill.includes("kill") || undefined;
    const ask = userWill.includes("permission") || undefined;
    return [{ prompt, keep, resume: resumes, ask }];
  },
  interrupt: { type: "interrupt" },
  async answer({ type, id, name, arguments: args }, { permits }) {
    if (type !== "permission") return undefined;
    return { type, id, allow: await permits(`${asString(name)} ${asString(args)}`) };
  },
});
