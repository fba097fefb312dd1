import { asObject, asString, type JsonObject, messageOf } from "@dhelix-e2e/base";
import { type AgentEvent, notApplicable } from "@dhelix-e2e/core";
import {
  COMPACT_PROMPT,
  failedTurn,
  modelSetBy,
  type OutputProtocol,
  tokensUsed,
} from "./output.ts";
import { type Channel, persistent, type Speaker } from "./persistent.ts";

const TOOL_ITEMS = new Set([
  "commandExecution",
  "fileChange",
  "mcpToolCall",
  "dynamicToolCall",
  "webSearch",
]);
const APPROVALS = new Set([
  "item/commandExecution/requestApproval",
  "item/fileChange/requestApproval",
]);
const METHOD_NOT_FOUND = -32601;

export function readNotification(method: unknown, params: JsonObject): AgentEvent[] {
  const item = asObject(params.item);
  const id = asString(item.id);
  const name = asString(item.type);
  switch (method) {
    case "item/started":
      return TOOL_ITEMS.has(name) ? [{ type: "tool_start", id, name }] : [];
    case "item/completed": {
      if (name === "agentMessage") return [{ type: "text", text: asString(item.text) }];
      const failed =
        item.status === "failed" || item.status === "declined" || Boolean(item.exitCode);
      return TOOL_ITEMS.has(name)
        ? [{ type: "tool_end", id, failed, output: asString(item.aggregatedOutput) }]
        : [];
    }
    case "thread/tokenUsage/updated": {
      const { inputTokens, outputTokens } = asObject(asObject(params.tokenUsage).total);
      return tokensUsed("total", inputTokens, outputTokens);
    }
    case "turn/completed": {
      const { status, error } = asObject(params.turn);
      if (status === "completed") return [{ type: "turn_end" }];
      return failedTurn(asString(asObject(error).message) || `the turn was ${status}`);
    }
    default:
      return [];
  }
}

function readSubagent(method: unknown, { threadId, turn }: JsonObject): AgentEvent[] {
  const id = asString(threadId);
  if (method === "turn/started") return [{ type: "background_start", id, kind: "agent" }];
  if (method !== "turn/completed") return [];
  const outcome = asObject(turn).status === "completed" ? "succeeded" : "failed";
  return [{ type: "background_end", id, outcome }];
}

function speaker({ write, hear, permits, resumes, context }: Channel): Speaker {
  const pending: ((response: JsonObject) => void)[] = [];
  let threadId: string | undefined;
  let turnId: unknown;
  let model: string | undefined;

  async function request(method: string, params: object): Promise<JsonObject> {
    const { result, error } = await new Promise<JsonObject>((resolve) => {
      write({ id: pending.push(resolve) - 1, method, params });
    });
    if (error) throw new Error(`${method} was refused: ${asString(asObject(error).message)}`);
    return asObject(result);
  }

  async function startThread(): Promise<string> {
    await request("initialize", { clientInfo: { name: "dhelix-e2e", version: "1" } });
    write({ method: "initialized" });
    const settings = {
      cwd: context.sandbox.inside.workspace,
      approvalPolicy: context.userWill?.includes("permission") ? "untrusted" : "never",
      sandbox: "danger-full-access",
      // A hook runs only once its user has vouched for it, and nobody is there to be asked.
      config: context.features?.blockingHook && { bypass_hook_trust: true },
    };
    const { thread } = await (resumes === undefined
      ? request("thread/start", settings)
      : request("thread/resume", { ...settings, threadId: resumes }));
    return asString(asObject(thread).id);
  }

  return {
    async ask(text) {
      threadId ??= await startThread();
      hear({ type: "conversation", id: threadId });
      if (modelSetBy(text)) {
        model = modelSetBy(text);
        return hear({ type: "turn_end" });
      }
      const { turn } = await (text === COMPACT_PROMPT
        ? request("thread/compact/start", { threadId })
        : request("turn/start", { threadId, model, input: [{ type: "text", text }] }));
      turnId = asObject(turn).id;
    },
    interrupt() {
      // A refusal means that the turn has just ended by itself.
      request("turn/interrupt", { threadId, turnId }).catch(() => undefined);
    },
    async type(text) {
      const steering = { threadId, expectedTurnId: turnId, input: [{ type: "text", text }] };
      await request("turn/steer", steering).catch((error: unknown) => {
        throw notApplicable(messageOf(error));
      });
    },
    receive(message) {
      const { id, method } = message;
      const params = asObject(message.params);
      if (method === undefined) pending[Number(id)]?.(message);
      else if (APPROVALS.has(asString(method))) {
        void permits(asString(params.command) || "a change of files").then((isAllowed) =>
          write({ id, result: { decision: isAllowed ? "accept" : "decline" } }),
        );
      } else if (id !== undefined) {
        write({ id, error: { code: METHOD_NOT_FOUND, message: "Nobody is here to ask." } });
      }
      // A subagent's thread has turns of its own.
      else if ((params.threadId ?? threadId) === threadId) {
        hear(...readNotification(method, params));
      } else hear(...readSubagent(method, params));
    },
  };
}

export const codexAppServer = {
  id: "codex-app-server",
  means: ["interrupt", "kill", "permission", "type"],
  reportsUsage: true,
  hold: persistent(speaker),
} satisfies OutputProtocol;
