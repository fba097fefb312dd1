import { reportsNoTools } from "../../domain/agent.ts";
import type { TurnRecord } from "../../domain/summary.ts";
import { type Check, type CheckContext, defineCheck, failed, passed } from "../kit/check.ts";

/** How far the tool calls of a turn got. */
interface Trip {
  called: boolean;
  executed: boolean;
  returned: boolean;
  continued: boolean;
}

function seenAtGateway({ toolUses, exchanges, agentEvents }: TurnRecord, isPlain: boolean): Trip {
  const answered = toolUses.filter(({ result }) => result);
  const reportsSuccess = agentEvents.some((event) => event.type === "tool_end" && !event.failed);
  const generations = exchanges.filter(
    ({ side, error, finish }) => !side && error === undefined && finish !== "incomplete",
  );
  return {
    called: toolUses.length > 0,
    // An agent's word for it is not enough where the model was told of a failure.
    executed:
      (isPlain ? answered : toolUses).some(({ result }) => !result?.failed) &&
      (isPlain || reportsSuccess),
    returned: answered.length > 0,
    continued: answered.some(({ exchange }) => generations.some(({ index }) => index > exchange)),
  };
}

/** With no gateway in between, that the agent went on after a tool is the only sign that the model got the result. */
function reportedByAgent({ agentEvents: events }: TurnRecord): Trip {
  const ended = events.findIndex(({ type }) => type === "tool_end");
  const wentOn = ended >= 0 && events.slice(ended).some(({ type }) => type === "text");
  return {
    called: events.some(({ type }) => type === "tool_start"),
    executed: events.some((event) => event.type === "tool_end" && !event.failed),
    returned: wentOn,
    continued: wentOn,
  };
}

function stage(type: string, step: keyof Trip, held: string, broken: string): Check {
  const tripsIn = ({ scope, agent }: CheckContext): Trip[] =>
    scope.map((turn) =>
      agent?.direct ? reportedByAgent(turn) : seenAtGateway(turn, reportsNoTools(agent?.output)),
    );
  return defineCheck({
    type,
    fields: {},
    run(_spec, context) {
      if (!tripsIn(context).some((trip) => trip[step])) return failed(broken);
      return passed(context.agent?.direct ? `${held}, by the agent's own events` : held);
    },
  });
}

export const ROUND_TRIP_CHECKS: readonly Check[] = [
  stage("protocol_tool_call", "called", "the model called a tool", "the model called no tool"),
  stage(
    "protocol_tool_executed",
    "executed",
    "the agent ran a tool",
    "the agent ran no tool with success",
  ),
  stage(
    "protocol_result_returned",
    "returned",
    "a tool's result was sent back",
    "no tool's result was sent back",
  ),
  stage(
    "protocol_continued",
    "continued",
    "the model answered after a result",
    "no generation followed a tool's result",
  ),
];
