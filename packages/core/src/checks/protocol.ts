/** Checks of whether agent and model understood each other, whatever the task. */

import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire";
import * as z from "zod";
import { type AgentEvent, reportsNoTools } from "../domain/agent.ts";
import type { TurnRecord } from "../domain/summary.ts";
import { type Check, defineCheck, failed, passed } from "./kit/check.ts";

function describe(event: AgentEvent, conversation: string): string {
  const fields = { tool: "", text: "", error: "" };
  if (event.type === "tool_start") fields.tool = event.name;
  if (event.type === "text") fields.text = event.text;
  if (event.type === "error") fields.error = event.message;
  if (event.type === "tool_end") fields.text = event.output ?? "";
  if (event.type === "tool_end" && event.failed) fields.error = "the tool failed";
  const [id, tool, error] = [conversation, fields.tool, fields.error].map((one) =>
    JSON.stringify(one),
  );
  return `type=${event.type} conversation=${id} tool=${tool} text=${fields.text.length} error=${error}`;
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
  description:
    "The agent's events arrived, the conversation has an id, none is an error, the turn completed, and some text was visible.",
  fields: { tool: z.boolean().default(false).describe("A tool must also have been called.") },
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

/** How far the tool calls of a turn got. */
type Trip = Record<"called" | "executed" | "returned" | "continued", boolean>;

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
  return defineCheck({
    type,
    description: `In some turn, ${held}.`,
    fields: {},
    run(_spec, { scope, agent }) {
      const isPlain = reportsNoTools(agent?.output);
      const tripOf = agent?.direct ? reportedByAgent : seenAtGateway;
      if (!scope.some((turn) => tripOf(turn, isPlain)[step])) return failed(broken);
      return passed(agent?.direct ? `${held}, by the agent's own events` : held);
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

/** Every harness session gets this one, so that an agent which falls back to another protocol cannot pass. */
export const protocolWire = defineCheck({
  type: "protocol_wire",
  description:
    "Every exchange used one protocol and transport. Over WebSocket, with more than one exchange, one continued another.",
  fields: {
    wire: z.enum(WIRE_IDS).describe("The protocol."),
    transport: z.enum(["http", "websocket"]).default("http").describe("The transport."),
  },
  run({ wire, transport }, { scope }) {
    const exchanges = scope.flatMap((turn) => turn.exchanges).filter(({ side }) => !side);
    const wanted = `${wire} over ${transport}`;
    if (exchanges.length === 0) return failed(`expected ${wanted}, but there was no exchange`);
    const stray = exchanges.find(
      (exchange) => exchange.wire !== wire || exchange.transport !== transport,
    );
    if (stray) {
      return failed(
        `expected ${wanted}, but exchange ${stray.index} of turn ${stray.turn} was ${stray.wire} over ${stray.transport}`,
      );
    }
    const continued = exchanges.filter((exchange) => exchange.continued).length;
    if (transport === "websocket" && exchanges.length > 1 && continued === 0) {
      return failed(
        `none of ${exchanges.length} exchanges continued an earlier one by previous_response_id`,
      );
    }
    return passed(`every exchange was ${wanted}`, { exchanges: exchanges.length, continued });
  },
});
