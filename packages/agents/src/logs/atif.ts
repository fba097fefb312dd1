import { asObject, asObjects, asString, type JsonObject } from "@dhelix-e2e/base";
import {
  answered,
  called,
  flagOf,
  type LogEntry,
  type LogFormat,
  SUBAGENT,
  said,
} from "./format.ts";

function stepEntries(step: JsonObject): LogEntry[] {
  // `report --format atif` marks the requests that stand beside the conversation.
  if (asObject(step.extra).side || step.is_copied_context) return [];
  if (step.source === "user") return said("user", step.message);
  if (step.source !== "agent") return [];
  const calls = asObjects(step.tool_calls);
  const results = asObjects(asObject(step.observation).results).flatMap((result, at) => {
    if (result.subagent_trajectory_ref) return [SUBAGENT];
    const id = result.source_call_id ?? calls[at]?.tool_call_id;
    return answered(id, result.content, { failed: flagOf(asObject(result.extra).failed) });
  });
  const made = calls.map((call) => {
    // The format wants an object, so `report` keeps other arguments under this key.
    const given = asObject(call.arguments).raw ?? call.arguments;
    return called(call.tool_call_id, call.function_name, given);
  });
  return [...said("assistant", step.message), ...made, ...results];
}

/** The Agent Trajectory Interchange Format: a whole session in one record. */
export const atifLog: LogFormat = {
  name: "ATIF",
  recognises: (record) => asString(record.schema_version).startsWith("ATIF-v1."),
  entriesOf: ({ steps }) => asObjects(steps).flatMap(stepEntries),
};
