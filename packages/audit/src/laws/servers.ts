/** An MCP server with odd names, schemas and results, or one that fails. */
import type { JsonObject } from "@dhelix-e2e/base";
import { advice } from "../search/advice.ts";
import { each, filledIn, hasServers, type Part, subject } from "../search/subject.ts";
import { fileExists, requestHolds, toolResult } from "./checks.ts";
import { PIXEL } from "./files.ts";

const LAW = {
  law: "servers",
  rank: "dead",
  harm: "An MCP server breaks the session, or the model does not get what it gave.",
} as const;

const schemaOf = (more: JsonObject = {}, beside: JsonObject = {}): JsonObject => ({
  type: "object",
  properties: { job: { type: "string" }, ...more },
  ...beside,
});

interface CallDraft {
  /** `%` stands for the case's mark. */
  result: JsonObject;
  shows: string[];
  isRepeated?: boolean;
  /** It is called after a tool that gives the same text as a success. */
  hasTwin?: boolean;
  /** An argument beside the mark, with its schema. */
  argument?: { schema: JsonObject; value: unknown };
}

const giving = (result: JsonObject, shows = ["GIVEN-%"]): Partial<CallDraft> => ({ result, shows });
const taking = (schema: JsonObject, value: unknown): Partial<CallDraft> => ({
  argument: { schema, value },
});

export const serverCall = subject<CallDraft>({
  ...LAW,
  id: "mcp-call",
  plain: { result: { text: "GIVEN-%" }, shows: ["GIVEN-%"] },
  traits: [
    {
      "several-parts": [giving({ parts: ["GIVEN-%", "MORE-%"] }, ["GIVEN-%", "MORE-%"])],
      "no-parts": [giving({ parts: [] }, []), giving({ text: "" }, [])],
      "with-an-image": [giving({ parts: ["GIVEN-%", { base64: PIXEL, mimeType: "image/png" }] })],
      "only-an-image": [giving({ image: { base64: PIXEL } }, [])],
      "only-structured": [giving({ parts: [], structured: { note: "GIVEN-%" } })],
      "keeps-state": [{ ...giving({ text: "CALLS-{{calls}}." }, []), isRepeated: true }],
      "with-a-resource": [
        giving({
          parts: ["GIVEN-%", { type: "resource", resource: { uri: "note://a", text: "a note" } }],
        }),
      ],
      "with-a-link": [
        giving({ parts: ["GIVEN-%", { type: "resource_link", uri: "note://a", name: "a" }] }),
      ],
      "also-structured": [giving({ text: '{"note":"GIVEN-%"}', structured: { note: "GIVEN-%" } })],
      "wide-text": [giving({ text: "GIVEN-% 한글 😀\u2028end" }, ["GIVEN-% 한글 😀"])],
      "long-text": [
        giving({ text: ["GIVEN-%\n", { repeat: 6000, text: "한글 😀 line {{n}}\n" }] }, []),
      ],
      "tool-error": [{ ...giving({ text: "GIVEN-%", isError: true }), hasTwin: true }],
      "protocol-error": [giving({ error: { message: "GIVEN-%" } })],
      slow: [giving({ text: "GIVEN-%", delay: "500ms" })],
    },
    {
      "falsy-argument": [taking({ type: "boolean" }, false), taking({ type: "integer" }, 0)],
      "nested-argument": [taking({ type: "array", items: schemaOf() }, [{ job: "한글 😀" }])],
      "text-like-json": [taking({ type: "string" }, '{"a":1}'), taking({ type: "string" }, "007")],
    },
  ],
  quick: "all",
  mixes: 6,
  perSession: 30,
  fits: (_draft, agent) => hasServers(agent),
  part({ result, shows, argument, isRepeated, hasTwin }, mark) {
    // Agents join the names of a server and its tool with such signs, and part them again.
    const tool = `get-note__${mark}`;
    const about = `ABOUT-${mark}`;
    const extra = { ...(argument?.schema ?? { type: "string" }), description: about };
    const inputSchema = schemaOf(
      { [`extra_${mark}`]: extra },
      { required: ["job", `extra_${mark}`] },
    );
    const given = { job: mark, [`extra_${mark}`]: argument ? argument.value : "none" };
    const own = { name: tool, inputSchema, result: filledIn(result, "%", mark) };
    const twins = hasTwin ? [{ ...own, name: `twin_${mark}`, result: own.result.text }] : [];
    const called = [...twins, ...(isRepeated ? [own] : []), own];
    const got = { type: "tool_result", rank: "misled" };
    const offered = requestHolds("schema-garbled", { rank: "misled", part: "tools" });
    return {
      suite: { features: { mcp: { name: "team-docs_v2", tools: [...twins, own] } } },
      steps: called.map(({ name }) => ({ mcp: { tool: name, arguments: given } })),
      checks: [
        {
          type: "mcp_called",
          name: "call-garbled",
          rank: "loss",
          tool,
          arguments: given,
          times: isRepeated ? 2 : 1,
        },
        { ...offered, all: [about], pattern: `"required":\\[[^\\]]*"extra_${mark}"` },
        {
          ...got,
          name: "result-lost",
          ...(shows.length > 0
            ? { all: filledIn(shows, "%", mark) }
            : { pattern: Array.isArray(result.text) ? "[^]{40}" : "^" }),
        },
        { ...got, name: "shown-as-base64", none: [PIXEL.slice(0, 40)] },
        isRepeated && { ...got, name: "server-restarted", none: ["CALLS-1."] },
        hasTwin && advice("error-as-success", { ...got, saysItFailed: true, unlike: 0 }),
      ],
    };
  },
});

interface ServerDraft {
  /** Fields of the server. */
  server: JsonObject;
  /** Offered beside a plain tool. An agent may leave them out. */
  others: JsonObject[];
  /** The fields of one more, which is listed last and should be offered. */
  last?: JsonObject;
  /** Seconds for the agent to take in a new list. */
  wait?: number;
  /** Names among the others that an agent may turn into one. */
  alike?: string[];
  schemas?: JsonObject[];
  isCallable: boolean;
  dies?: boolean;
  /** Some services send no text at all for a call that has no arguments. */
  hasNoArguments?: boolean;
  /** Of the plain tool's result. */
  delay?: string;
}

const named = (...names: string[]): Partial<ServerDraft>[] => [
  { others: names.map((name) => ({ name })), alike: names.slice(0, 2) },
];
const shaped = (...schemas: JsonObject[]): Partial<ServerDraft>[] => [{ schemas }];

/** It comes last, since it does not apply to an agent that leaves such tools out. */
const callsEach = (tools: readonly string[]): JsonObject => ({
  prompt: "Call each of them.",
  steps: [...tools.map((tool) => ({ mcp: { tool } })), { say: "I have." }],
  checks: tools.map((tool) => ({
    type: "mcp_called",
    name: "wrong-tool-called",
    rank: "loss",
    tool,
  })),
});

function serverPart(draft: ServerDraft, mark: string): Part {
  const { server, others, last, schemas = [], isCallable, dies, delay } = draft;
  const odd = schemas.map((inputSchema, at) => ({ name: `odd_${at}`, inputSchema }));
  const plain = {
    name: "note",
    inputSchema: draft.hasNoArguments ? { type: "object", properties: {} } : schemaOf(),
    result: dies ? { dies } : { text: `GIVEN-${mark}`, delay },
  };
  const call = { mcp: { tool: "note", arguments: draft.hasNoArguments ? "" : { job: mark } } };
  const ran = fileExists("work-stops", { path: `${mark}.txt` });
  const got = toolResult("result-lost", { call: 0, all: [`GIVEN-${mark}`] });
  const lasts = last ? [{ name: "last", description: `LISTED-${mark}`, ...last }] : [];
  const offered = lasts.map(({ description }) => {
    const check = requestHolds("tools-never-offered", {
      mark: undefined,
      part: "tools",
      all: [description],
    });
    // A client need not follow pages or changes, but any server takes a while to start.
    return server.startDelay ? check : advice("tool-missing", check);
  });
  const work = { run: `sleep ${draft.wait ?? 0}; touch ${mark}.txt` };
  return {
    // An agent may wait long for a server, so only the turn's own limit ends a hang.
    suite: {
      features: { mcp: { ...server, tools: [...others, ...odd, plain, ...lasts] } },
      limits: { idleTimeout: "3m" },
    },
    turns: [
      {
        prompt: `Do ${mark}.`,
        steps: [...(isCallable ? [call] : []), work, { say: "It is done." }],
        checks: isCallable && !dies ? [ran, got] : [ran],
      },
      draft.alike && isCallable && !dies && callsEach(draft.alike),
    ],
    checks: offered,
  };
}

export const server = subject<ServerDraft>({
  ...LAW,
  id: "mcp-server",
  plain: { server: {}, others: [], isCallable: true },
  traits: [
    {
      "odd-names": named("docs.find", "docs_find", "docs/read", "find it", "검색", "n".repeat(120)),
    },
    {
      "odd-schemas": shaped(
        { type: "object" },
        schemaOf({ a: { type: "array" } }),
        schemaOf(
          { a: { type: "string" } },
          { anyOf: [{ required: ["job"] }, { required: ["a"] }] },
        ),
        schemaOf({
          a: { type: ["string", "null"] },
          b: { anyOf: [{ type: "integer" }, { type: "null" }] },
          c: {},
        }),
        schemaOf(
          { a: { $ref: "#/$defs/a" } },
          { $defs: { a: schemaOf({ next: { $ref: "#/$defs/a" } }) } },
        ),
        schemaOf(
          { a: { type: "integer", enum: [1, 2] }, b: { type: "string", format: "uri" } },
          { $schema: "https://json-schema.org/draft/2020-12/schema" },
        ),
      ),
    },
    {
      "odd-server-name": each("server", { name: "my docs.v2" }),
      "listed-in-pages": [{ server: { pageSize: 1 }, last: {} }],
      "list-changes": [{ last: { late: true }, wait: 0.5 }],
      noisy: each("server", { noise: ["stdout", "stderr", "messages"] }),
      dead: [{ server: { dead: true }, isCallable: false }],
      "dies-in-a-call": each("dies", true),
      "slow-start": [{ server: { startDelay: "3s" }, isCallable: false, last: {}, wait: 5 }],
      "never-starts": [{ server: { startDelay: "1h" }, isCallable: false }],
    },
    { "slow-call": each("delay", "6s") },
    { "no-arguments": each("hasNoArguments", true) },
  ],
  // Each case needs a session, so the default audit tries these two by two.
  slow: ["never-starts", "odd-server-name", "odd-names", "odd-schemas", "noisy", "slow-call"],
  pairs: [
    ["odd-names", "odd-schemas"],
    ["noisy", "slow-call"],
  ],
  fits: (draft, agent) =>
    hasServers(agent) && (!draft.hasNoArguments || agent.wire === "chat_completion"),
  part: serverPart,
});
