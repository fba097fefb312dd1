import { setImmediate as nextLoopTurn } from "node:timers/promises";
import {
  client,
  methods,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type Stream,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { asObject } from "@dhelix-e2e/base";
import type { AgentEvent } from "@dhelix-e2e/core";
import { failedTurn, modelSetBy, tokensUsed } from "./output.ts";
import type { Channel } from "./persistent.ts";

const KINDS_OF_TOKENS = ["input", "output", "thought", "cachedRead", "cachedWrite"];

export interface AcpSession {
  /** Whether the agent can take the session up again in another process. */
  canLoad: boolean;
  /** Whether it takes a prompt while another is open. ACP has no word for that, so agents say it in `_meta`. */
  canQueue: boolean;
  playTurn(prompt: string): Promise<void>;
  cancel(): void;
}

async function answer(
  { options, toolCall }: RequestPermissionRequest,
  permits: Channel["permits"],
): Promise<RequestPermissionResponse> {
  const decision = (await permits(toolCall.title ?? toolCall.toolCallId)) ? "allow" : "reject";
  const choice =
    options.find(({ kind }) => kind === `${decision}_once`) ??
    options.find(({ kind }) => kind === `${decision}_always`);
  return {
    outcome: choice ? { outcome: "selected", optionId: choice.optionId } : { outcome: "cancelled" },
  };
}

function toolStart(call: ToolCallUpdate): AgentEvent {
  const { toolCallId: id, kind, title, rawInput, locations } = call;
  // A title is prose, so the kind is the nearest thing to a name.
  const name = (kind === "other" ? title : kind) ?? title ?? "other";
  const input = { path: locations?.[0]?.path, ...asObject(rawInput) };
  return { type: "tool_start", id, name, arguments: JSON.stringify(input) };
}

function toolEnd({ toolCallId: id, status, content, rawOutput }: ToolCallUpdate): AgentEvent {
  const texts = (content ?? []).map((part) =>
    part.type === "content" && part.content.type === "text" ? part.content.text : "",
  );
  // OpenCode calls a command completed whatever its exit code.
  const failed = status === "failed" || Boolean(asObject(asObject(rawOutput).metadata).exit);
  return { type: "tool_end", id, failed, output: texts.join("") };
}

/** Agents tell of a tool call in any number of partial updates; this makes one start and one end of them. */
export function updateReader(): (update: SessionUpdate) => AgentEvent[] {
  const open = new Map<string, { call: ToolCallUpdate; started: boolean }>();
  return (update) => {
    if (update.sessionUpdate === "agent_message_chunk") {
      return update.content.type === "text" ? [{ type: "text", text: update.content.text }] : [];
    }
    if (update.sessionUpdate === "usage_update") {
      return [{ type: "usage", usage: { context: update.used } }];
    }
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") {
      return [];
    }
    const known = open.get(update.toolCallId);
    // In an update, null leaves a field as it was.
    const given = Object.entries(update).filter(([, value]) => value !== null);
    const call = { ...known?.call, ...Object.fromEntries(given), toolCallId: update.toolCallId };
    const ended = call.status === "completed" || call.status === "failed";
    const started = ended || call.status === "in_progress" || known?.started === true;
    if (ended) open.delete(call.toolCallId);
    else open.set(call.toolCallId, { call, started });
    return [
      ...(started && !known?.started ? [toolStart(call)] : []),
      ...(ended ? [toolEnd(call)] : []),
    ];
  };
}

/** Makes the handshake, and opens a new session or loads the one to resume. */
export async function openSession(stream: Stream, channel: Channel): Promise<AcpSession> {
  const { context, hear, permits, resumes } = channel;
  const read = updateReader();
  // An agent that loads a session tells its whole past again.
  let isLoading = resumes !== undefined;
  const { agent } = client({ name: "dhelix-e2e" })
    .onRequest(methods.client.session.requestPermission, ({ params }) => answer(params, permits))
    .onNotification(methods.client.session.update, ({ params }) => {
      if (!isLoading) hear(...read(params.update));
    })
    .connect(stream);
  const { agentCapabilities } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  const place: NewSessionRequest = { cwd: context.sandbox.inside.workspace, mcpServers: [] };
  const sessionId = resumes ?? (await agent.request(methods.agent.session.new, place)).sessionId;
  if (isLoading) {
    await agent.request(methods.agent.session.load, { ...place, sessionId });
    await nextLoopTurn();
    isLoading = false;
  }
  let openPrompts = 0;
  const playTurn = async (text: string): Promise<void> => {
    hear({ type: "conversation", id: sessionId });
    const modelId = modelSetBy(text);
    if (modelId) {
      await agent.request("session/set_model", { sessionId, modelId });
      return hear({ type: "turn_end" });
    }
    openPrompts++;
    const ended = await agent
      .request(methods.agent.session.prompt, { sessionId, prompt: [{ type: "text", text }] })
      .finally(async () => {
        // The SDK may settle a request before it has handled the notifications that came first.
        await nextLoopTurn();
        openPrompts--;
      });
    if (openPrompts > 0) return;
    // The field is not yet stable in the protocol.
    const usage = asObject(asObject(ended).usage);
    const parts = KINDS_OF_TOKENS.map((kind) => usage[`${kind}Tokens`]);
    hear(...tokensUsed("total", usage.totalTokens), ...tokensUsed("parts", ...parts));
    if (ended.stopReason === "end_turn") hear({ type: "turn_end" });
    else hear(...failedTurn(`it stopped with ${ended.stopReason}`));
  };
  const cancel = (): void => {
    agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => undefined);
  };
  const extensions = [agentCapabilities?._meta, ...Object.values(agentCapabilities?._meta ?? {})];
  const canQueue = extensions.some((one) => asObject(one).promptQueueing === true);
  return { canLoad: agentCapabilities?.loadSession === true, canQueue, playTurn, cancel };
}
