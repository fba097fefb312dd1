// A session's replies, observer and evidence, joined by a real Exchanger. The test plays the agent.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { KNOWN_FORMS } from "../../../agents/src/dialects/known.ts";
import { tableDialect } from "../../../agents/src/dialects/table.ts";
import { ConversationFold } from "../../../fixtures/src/conversation/fold.ts";
import { Exchanger } from "../../../fixtures/src/gateway/exchanger.ts";
import { Redactor } from "../../../fixtures/src/redact.ts";
import { wireRequest } from "../../../fixtures/test/replay-support.ts";
import { StopSwitch } from "../../src/domain/stop.ts";
import { Evidence } from "../../src/session/evidence/evidence.ts";
import { Observer } from "../../src/session/observer.ts";

export function scratchFolder() {
  const dir = mkdtempSync(join(tmpdir(), "session-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function sessionContext(prompts: string[]) {
  const evidence = new Evidence(scratchFolder(), new Redactor([]));
  onTestFinished(() => evidence.close());
  const suite = { id: "sample", turns: prompts.map((prompt) => ({ prompt, checks: [] })) };
  const spec = { suite, plan: { id: "001", model: "m" }, settings: {}, agent: {} };
  const places = { workspace: "/workspace" };
  return { spec, evidence, places, driver: {}, dialect: KNOWN_FORMS, stopSwitch: new StopSwitch() };
}

/** Answers each request with the next of `replies`, as a live model. */
export function liveModel(...replies) {
  const asked = [];
  return {
    asked,
    answer({ protocol, request }) {
      asked.push(request);
      const reply = replies.shift();
      const response = reply.status
        ? protocol.encodeError(reply.status, "Down.")
        : protocol.encodeReply({ finish: "stop", ...reply }, request, "id");
      return { origin: "live", response };
    },
  };
}

export function connect(replies, { spec, evidence, stopSwitch }) {
  const conversation = new ConversationFold(KNOWN_FORMS);
  const observer = new Observer(
    evidence,
    { tools: { ...tableDialect({}), interpret: () => [] } },
    "/workspace",
    conversation.background,
  );
  const exchanger = new Exchanger({
    toolFailed: (result) => observer.toolFailed(result),
    source: replies,
    conversation,
    redactor: evidence.redactor,
    onRequest: (generation) => observer.request(generation),
    async onExchange(exchange) {
      observer.exchange(exchange);
      await replies.afterExchange?.(exchange);
    },
    onStop: (reason) => stopSwitch.stop(reason),
  });
  return {
    observer,
    history: conversation.history,
    beginTurn(turn: number) {
      const { prompt } = spec.suite.turns[turn];
      evidence.emit({ type: "turn_start", turn, name: "", prompt });
      exchanger.beginTurn(turn, prompt);
      observer.beginTurn(turn);
      replies.beginTurn?.(turn, prompt);
    },
    /** Resolves to what the agent was sent, piece by piece. `sent` fills as it comes. */
    async ask(items, { tools = undefined, stream = false, sent = [] } = {}) {
      const hear = (piece) => sent.push(JSON.stringify(piece));
      const sink = {
        whole: hear,
        event: hear,
        open: () => undefined,
        end: () => sent.push("end"),
        cut: () => sent.push("cut"),
      };
      const incoming = wireRequest("chat_completion", stream, { items, tools });
      await exchanger.handle(
        { ...incoming, transport: "http", signal: new AbortController().signal },
        sink,
      );
      return sent.join("\n");
    },
  };
}
