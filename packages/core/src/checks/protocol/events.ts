import * as z from "zod";
import { reportsNoTools } from "../../domain/agent.ts";
import type { TurnRecord } from "../../domain/summary.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { listEvents } from "./listing.ts";

function flawsOf(
  { agentEvents: events, status, toolUses }: TurnRecord,
  tool: boolean,
  isPlain: boolean,
): string[] {
  const has = (type: string): boolean => events.some((event) => event.type === type);
  if (events.length === 0) return ["no event arrived"];
  const demands = {
    "the conversation id is empty": events.some(
      (event) => event.type === "conversation" && event.id !== "",
    ),
    "there is an error event": !has("error"),
    "the turn did not complete": has("turn_end") && status === "completed",
    "nothing was visible to the user": events.some(
      (event) => event.type === "text" && event.text.trim() !== "",
    ),
    "no tool was called": !tool || (isPlain ? toolUses.length > 0 : has("tool_start")),
  };
  return Object.entries(demands).flatMap(([flaw, met]) => (met ? [] : [flaw]));
}

/** The shape of what the agent prints, never its wording. */
export const protocolEvents = defineCheck({
  type: "protocol_events",
  fields: { tool: z.boolean().default(false) },
  run({ tool }, { scope, agent }) {
    const flaws =
      scope.length > 0
        ? scope.flatMap((turn) => flawsOf(turn, tool, reportsNoTools(agent?.output)))
        : ["no turn ran"];
    if (flaws.length > 0) {
      return failed([...new Set(flaws)].join("; "), { output: listEvents(scope) });
    }
    return passed(
      `${scope.flatMap((turn) => turn.agentEvents).length} well-formed events, to the end of the turn`,
    );
  },
});
