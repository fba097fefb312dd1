import { dirname, join } from "node:path";
import { asObject, asObjects, asString, orNothing, parseJson } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import { answered, COMPACTION, called, type LogFormat, said } from "./format.ts";

/** `~/.dhelix/sessions/ID/transcript.jsonl`: a chat message on each line. */
export const dhelixLog: LogFormat = {
  name: "dhelix",
  recognises: (record) => "role" in record && "timestamp" in record && !("type" in record),
  workspace(_records, path) {
    const metadata = orNothing(() => readTextFile(join(dirname(path), "metadata.json")));
    return asObject(parseJson(metadata ?? "")).workingDirectory;
  },
  entriesOf({ role, content, toolCalls, toolCallId }) {
    if (role === "tool") return answered(toolCallId, content);
    if (role === "assistant") {
      const calls = asObjects(toolCalls).map((call) => called(call.id, call.name, call.arguments));
      return [...said(role, content), ...calls];
    }
    if (asString(content).includes("\n[Conversation summary]\n")) return [COMPACTION];
    return role === "user" ? said(role, content) : [];
  },
};
