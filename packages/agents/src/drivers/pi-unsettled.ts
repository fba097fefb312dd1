/** The releases of pi that never send `agent_settled`. Their `agent_end` may be followed by a retry or a compaction. */
import { asObject, asString, type JsonObject } from "@dhelix-e2e/base";
import type { AgentEvent } from "@dhelix-e2e/core";
import { type Channel, jsonLinesProtocol } from "./persistent.ts";
import { PI_LINES } from "./pi-rpc.ts";

const typeOf = ({ type }: JsonObject): string => asString(type).replace(/^auto_/, "");

function read(event: JsonObject): AgentEvent[] {
  const type = typeOf(event);
  // Only now does it turn out that the error was not the end.
  if (type === "retry_start") return [{ type: "recovered" }];
  // The oldest resume by the session's file alone.
  const { sessionFile } = asObject(event.data);
  if (typeof sessionFile === "string") return [{ type: "conversation", id: sessionFile }];
  return PI_LINES.read({ ...event, type });
}

/** Whether pi is at work after this event, if the event tells. */
function isWorkingAfter(event: JsonObject): boolean | undefined {
  switch (typeOf(event)) {
    case "agent_start":
    case "retry_start":
    case "compaction_start":
      return true;
    case "agent_end":
      return false;
    case "retry_end":
      return event.success === true ? undefined : false;
    case "compaction_end":
      return event.willRetry === true;
    default:
      return undefined;
  }
}

/** pi announces more work before it reads its next command. So the turn is over when an answer comes with no such news. */
function follow({ write, hear }: Channel): (event: JsonObject) => void {
  let changes = 0;
  // A compaction may also come before the turn's work.
  let hasRun = false;
  return (event) => {
    if (event.type === "response" && event.id === `settled-${changes}`) {
      hasRun = false;
      hear({ type: "turn_end" });
    }
    const isWorking = isWorkingAfter(event);
    if (isWorking === undefined) return;
    changes++;
    hasRun ||= event.type === "agent_end";
    if (hasRun && !isWorking) write({ type: "get_state", id: `settled-${changes}` });
  };
}

export const unsettledPiRpc = jsonLinesProtocol({ ...PI_LINES, read, follow });
