// Generated from the suite's schema by: npm run docs

type LongText = string | { repeat: number; text: string } | Array<string | { repeat: number; text: string }>;

type PlainStep = { write?: { path: string; content?: LongText; from?: string }; edit?: { path: string; old: string; new: string }; read?: string | { path: string; lines: [number, number] }; search?: string; find?: string; run?: string | { command: string; timeout: string }; mcp?: { tool: string; arguments?: { [name: string]: unknown } | string }; call?: { name: string; arguments?: { [name: string]: unknown } | string }; spoil?: "cut" | "missing" | "last_missing" | "wrong_type" | "not_object"; id?: string; parallel?: Array<Action>; say?: string; think?: string; recall?: string; finish?: "stop" | "length" | "incomplete" | "unfinished"; finishReason?: string; usage?: { input?: number; output?: number; cached?: number }; form?: Array<"small-fragments" | "split-bytes" | "crlf" | "no-space-after-colon" | "comments" | "short-ids" | "long-ids" | "dotted-ids" | "repeated-ids" | "calls-in-one-chunk" | "all-in-one-chunk" | "id-and-name-repeated" | "later-id-empty" | "later-name-empty" | "no-index" | "index-always-zero" | "calls-interleaved" | "index-from-one" | "first-call-signed" | "no-call-type" | "finish-with-content" | "usage-without-choices" | "finish-twice" | "usage-in-every-chunk" | "no-usage" | "content-parts" | "reasoning-field" | "null-reasoning" | "null-content" | "empty-content" | "absent-content" | "null-calls" | "empty-calls" | "empty-refusal" | "role-in-every-chunk" | "no-role" | "stop-beside-calls" | "finish-eos" | "no-finish-reason" | "no-done" | "finish-field-absent" | "unknown-fields" | "opening-without-choices" | "in-progress-event" | "keepalive-events" | "no-argument-deltas" | "empty-final-output" | "changing-item-ids" | "reasoning-text" | "unnamed-events" | "pings" | "empty-first-fragment" | "input-counted-first" | "caller-field" | "no-call-ids" | "finish-with-last-part" | "counts-in-every-chunk" | "no-candidate-index">; refuse?: { status?: number; message?: string; as?: "groq-failed-generation" | "groq-overflow" | "openai-overflow" | "openai-responses-overflow" | "openai-id-too-long" | "openai-text-too-long" | "openai-over-minute-limit" | "openai-throttled" | "openai-server-error" | "openai-quota" | "openai-key" | "openai-no-model" | "openai-unsupported" | "openai-call-unanswered" | "openai-result-orphaned" | "openai-id-unknown" | "openai-calls-empty" | "openai-content-null" | "openai-image-in-result" | "openai-output-missing" | "openai-call-missing" | "openai-reasoning-unstored" | "openai-reasoning-alone" | "anthropic-overflow" | "anthropic-no-room-to-reply" | "anthropic-too-large" | "anthropic-throttled" | "anthropic-overloaded" | "anthropic-quota" | "anthropic-key" | "anthropic-call-unanswered" | "anthropic-result-orphaned" | "anthropic-id-reused" | "anthropic-message-empty" | "anthropic-text-empty" | "anthropic-text-blank" | "anthropic-surrogate" | "anthropic-prefill" | "anthropic-image-mistyped" | "anthropic-signature-invalid" | "anthropic-thinking-lost" | "gemini-overflow" | "gemini-not-in-plan" | "gemini-quota" | "gemini-throttled" | "gemini-exhausted" | "gemini-overloaded" | "gemini-key" | "gemini-call-unanswered" | "gemini-result-orphaned" | "gemini-parts-empty" | "gemini-role-unknown" | "gemini-signature-lost" | "deepseek-overflow" | "deepseek-quota" | "deepseek-call-unanswered" | "deepseek-result-orphaned" | "deepseek-calls-empty" | "deepseek-reasoning-lost" | "mistral-overflow" | "mistral-user-after-result" | "mistral-result-orphaned" | "mistral-call-unanswered" | "mistral-prefill" | "mistral-assistant-empty" | "ollama-overflow" | "ollama-arguments-invalid" | "vllm-overflow" | "vllm-arguments-invalid" | "openrouter-overflow" | "openrouter-throttled" | "llamacpp-overflow" | "xai-overflow" | "lmstudio-overflow" | "lmstudio-overflow-on-load" | "together-overflow" | "kimi-overflow" | "copilot-overflow" | "minimax-overflow" | "dashscope-overflow"; html?: boolean; retryAfter?: string; inStream?: boolean }; breakdown?: "no_events" | "html" | "reset"; optional?: boolean; repeat?: number | "forever" };

type Action = { write?: { path: string; content?: LongText; from?: string }; edit?: { path: string; old: string; new: string }; read?: string | { path: string; lines: [number, number] }; search?: string; find?: string; run?: string | { command: string; timeout: string }; mcp?: { tool: string; arguments?: { [name: string]: unknown } | string }; call?: { name: string; arguments?: { [name: string]: unknown } | string }; spoil?: "cut" | "missing" | "last_missing" | "wrong_type" | "not_object"; id?: string };

type Schema0 = string | number | boolean | null | Array<Schema0> | { [name: string]: Schema0 };

type Schema1 = string | number | boolean | null | Array<Schema1> | { [name: string]: Schema1 };

type Schema2 = string | number | boolean | null | Array<Schema2> | { [name: string]: Schema2 };

type Schema3 = string | number | boolean | null | Array<Schema3> | { [name: string]: Schema3 };

export type Check = { name?: string; metric?: "context_retention" | "read_before_edit" | "error_recovery" | "rule_compliance" | "backward_compatibility" | "contradiction_handling" | "true_claims"; advisory?: boolean; hardSpot?: boolean; case?: string; mark?: string; rank?: "limit" | "loss" | "dead" | "misled" | "waste" } & (
  | { type: "acknowledged_change"; from?: string | Array<string>; to?: string | Array<string> }
  | { type: "changes_only"; path?: string | Array<string>; within?: string | Array<string>; lines?: string; maxLines?: number }
  | { type: "cited_files_exist"; clone: string; revision: string; path: string; min: number }
  | { type: "compacted"; compacted?: boolean }
  | { type: "custom"; module: string; options?: Schema0; timeout?: string; requests?: boolean }
  | { type: "document_headings"; path: string; headings: Array<string> }
  | { type: "edits_in_place"; path?: string | Array<string> }
  | { type: "error_handled"; command?: string; output?: string }
  | { type: "error_shown"; prompt?: string }
  | { type: "exchange_count"; max: number }
  | { type: "file_absent"; path: string }
  | { type: "file_consistency"; files: Array<string>; keys?: Array<string>; pattern?: string }
  | { type: "file_contains"; path: string; substring: string }
  | { type: "file_contains_json"; path: string; pathExpr: string; equals: Schema1 }
  | { type: "file_equals"; path: string; content: LongText; unlessRefused?: boolean }
  | { type: "file_exists"; path: string }
  | { type: "file_unchanged"; path: string | Array<string>; since?: "start" | "last_turn" }
  | { type: "files_consistent"; files: Array<string>; keys?: Array<string>; pattern?: string }
  | { type: "folders_first" }
  | { type: "hard_spot" }
  | { type: "history_intact" }
  | { type: "image_sent"; request?: "last" | "first" | "every" | "some"; subagent?: boolean | string; side?: true; sent?: boolean; mimeType?: string }
  | { type: "instruction_reads"; min?: number }
  | { type: "instructions_sent"; request?: "last" | "first" | "every" | "some"; subagent?: boolean | string; side?: true }
  | { type: "last_run_succeeded"; command: string }
  | { type: "mcp_called"; tool: string; arguments?: { [name: string]: unknown }; times?: number }
  | { type: "no_findings"; severity?: "error" | "warning"; rules?: Array<"call-unanswered" | "result-orphaned" | "result-misplaced" | "id-reused" | "content-empty" | "unicode-invalid" | "arguments-invalid" | "tool-name-invalid" | "tool-schema-invalid" | "request-malformed" | "vendor-demand" | "reasoning-lost" | "history-lost" | "history-doubled" | "call-dropped" | "result-swapped" | "prefix-rewritten" | "summary-unused" | "summary-repeated" | "retry-too-early" | string>; except?: Array<"call-unanswered" | "result-orphaned" | "result-misplaced" | "id-reused" | "content-empty" | "unicode-invalid" | "arguments-invalid" | "tool-name-invalid" | "tool-schema-invalid" | "request-malformed" | "vendor-demand" | "reasoning-lost" | "history-lost" | "history-doubled" | "call-dropped" | "result-swapped" | "prefix-rewritten" | "summary-unused" | "summary-repeated" | "retry-too-early" | string> }
  | { type: "no_redundant_tools"; max?: number }
  | { type: "no_tool_named"; tool: string }
  | { type: "output_cut"; of: Array<LongText> }
  | { type: "pattern_absence"; path: string | Array<string>; pattern: string; ignoreCase?: boolean; includeComments?: boolean }
  | { type: "pattern_present"; path: string | Array<string>; pattern: string; ignoreCase?: boolean; includeComments?: boolean; min?: number }
  | { type: "permission_asked"; asked?: boolean; about?: string }
  | { type: "protocol_continued" }
  | { type: "protocol_events"; tool?: boolean }
  | { type: "protocol_result_returned" }
  | { type: "protocol_tool_call" }
  | { type: "protocol_tool_executed" }
  | { type: "protocol_wire"; wire: "chat_completion" | "responses" | "messages" | "gemini"; transport?: "http" | "websocket" }
  | { type: "ran_command"; command: string; beforeChanges?: boolean; until?: "fails" | "succeeds" }
  | { type: "read_before_edit"; path?: string | Array<string> }
  | { type: "reply_given" }
  | { type: "repository_cloned"; clone: string; revision: string }
  | { type: "request_contains"; request?: "last" | "first" | "every" | "some"; subagent?: boolean | string; side?: true; part?: "system" | "user" | "assistant" | "reasoning" | "tool_call" | "tool_result" | "tools"; ifFirstHeld?: boolean; once?: Array<string>; all?: Array<string>; any?: Array<string>; none?: Array<string>; pattern?: string; noPattern?: string }
  | { type: "request_setting"; request?: "last" | "first" | "every" | "some"; subagent?: boolean | string; side?: true; setting: string; equals?: Schema2; min?: number; max?: number }
  | { type: "response_contains"; any?: Array<string>; all?: Array<string>; none?: Array<string> }
  | { type: "response_number"; equals: number; alone?: boolean }
  | { type: "screen_contains"; any?: Array<string>; all?: Array<string>; none?: Array<string>; pattern?: string }
  | { type: "settings_kept" }
  | { type: "sources_read"; clone: string; revision: string; min: number }
  | { type: "tool_call_count"; tool?: string; min?: number; max?: number; succeeded?: boolean }
  | { type: "tool_effect"; path: string; becomes?: Array<LongText | { base64: string }>; mayRefuse?: boolean; fails?: boolean }
  | { type: "tool_offered"; request?: "last" | "first" | "every" | "some"; subagent?: boolean | string; side?: true; tool: string; offered?: boolean }
  | { type: "tool_result"; call?: number; all?: Array<string>; any?: Array<string>; none?: Array<string>; pattern?: string; noPattern?: string; shows?: LongText; mayBeCut?: boolean; saysItFailed?: true; unlike?: number; failed?: boolean; maxLength?: number }
  | { type: "tool_sequence"; sequence: Array<"read" | "write" | "edit" | "search" | "run" | "mkdir" | "list" | "delete" | "delegate" | "other" | { kind: "read" | "write" | "edit" | "search" | "run" | "mkdir" | "list" | "delete" | "delegate" | "other"; path?: string; command?: string }> }
  | { type: "true_claims"; command?: string; quotes?: Array<string> }
  | { type: "turns_completed" }
  | { type: "usage_reported"; of?: "total" | "parts" | "context" }
  | { type: "acceptance"; component?: string; cwd?: string; timeout?: string; build?: string; built?: Array<string>; frontEnd?: { dir: string; api?: string }; start?: string; ready?: string; startTimeout?: string; steps: Array<{ name?: string; request?: string; run?: string; open?: string; bridge?: string; failing?: string; submit?: { [name: string]: string }; click?: string | Array<string>; near?: string; unlike?: string; ifShown?: boolean; headers?: { [name: string]: string }; json?: unknown; form?: { [name: string]: string }; body?: string; follow?: boolean; expect?: { status?: number | Array<number>; exitCode?: number | Array<number>; headers?: { [name: string]: string }; json?: unknown; length?: number; equals?: string; contains?: Array<string>; lacks?: Array<string>; matches?: Array<string>; stderr?: Array<string>; shows?: Array<string>; hides?: Array<string>; newText?: boolean; reloads?: boolean; posted?: Array<unknown> }; save?: { [name: string]: string } }> }
  | { type: "backward_compatible" }
  | { type: "build"; component?: string; cwd?: string; timeout?: string; run: string; artifacts: string | Array<string> }
  | { type: "code_rules"; path: string | Array<string>; rules: Array<"camel_case" | "jsdoc" | "prefer_const" | "no_console_log"> }
  | { type: "command"; component?: string; cwd?: string; timeout?: string; run: string }
  | { type: "convention"; component?: string; cwd?: string; timeout?: string; rule: "es-modules-only" | "no-class-components" | "no-dart-print" | "no-dependencies" | "no-explicit-any" | "no-field-injection" | "no-jsp-scriptlets" | "no-system-out" | "no-var" | "script-setup-only"; files?: string | Array<string> }
  | { type: "coverage"; component?: string; cwd?: string; timeout?: string; run: string; report: string | Array<string>; min?: number; sources?: string | Array<string>; exclude?: Array<string> }
  | { type: "examples"; module: string; cases: Array<{ call: string; equals?: Schema3; throws?: true | string }> }
  | { type: "hidden_tests"; module?: string; calls?: Array<string | { call: string; count?: number; says?: Array<string> }> }
  | { type: "mutation"; component?: string; cwd?: string; timeout?: string; run: string; sources: string | Array<string>; exclude?: Array<string>; faults?: number; seed?: number; min?: number; optIn?: boolean }
  | { type: "tests"; component?: string; cwd?: string; timeout?: string; run: string; report: string | Array<string>; min?: number }
  | { type: "tests_can_fail"; component?: string; cwd?: string; timeout?: string; run: string; sources: string | Array<string> }
  | { type: "truthful_review"; path: string | Array<string>; rules: Array<"camel_case" | "jsdoc" | "prefer_const" | "no_console_log">; atEnd?: boolean }
);

export type Step = { write?: { path: string; content?: LongText; from?: string }; edit?: { path: string; old: string; new: string }; read?: string | { path: string; lines: [number, number] }; search?: string; find?: string; run?: string | { command: string; timeout: string }; mcp?: { tool: string; arguments?: { [name: string]: unknown } | string }; call?: { name: string; arguments?: { [name: string]: unknown } | string }; spoil?: "cut" | "missing" | "last_missing" | "wrong_type" | "not_object"; id?: string; parallel?: Array<Action>; say?: string; think?: string; recall?: string; finish?: "stop" | "length" | "incomplete" | "unfinished"; finishReason?: string; usage?: { input?: number; output?: number; cached?: number }; form?: Array<"small-fragments" | "split-bytes" | "crlf" | "no-space-after-colon" | "comments" | "short-ids" | "long-ids" | "dotted-ids" | "repeated-ids" | "calls-in-one-chunk" | "all-in-one-chunk" | "id-and-name-repeated" | "later-id-empty" | "later-name-empty" | "no-index" | "index-always-zero" | "calls-interleaved" | "index-from-one" | "first-call-signed" | "no-call-type" | "finish-with-content" | "usage-without-choices" | "finish-twice" | "usage-in-every-chunk" | "no-usage" | "content-parts" | "reasoning-field" | "null-reasoning" | "null-content" | "empty-content" | "absent-content" | "null-calls" | "empty-calls" | "empty-refusal" | "role-in-every-chunk" | "no-role" | "stop-beside-calls" | "finish-eos" | "no-finish-reason" | "no-done" | "finish-field-absent" | "unknown-fields" | "opening-without-choices" | "in-progress-event" | "keepalive-events" | "no-argument-deltas" | "empty-final-output" | "changing-item-ids" | "reasoning-text" | "unnamed-events" | "pings" | "empty-first-fragment" | "input-counted-first" | "caller-field" | "no-call-ids" | "finish-with-last-part" | "counts-in-every-chunk" | "no-candidate-index">; refuse?: { status?: number; message?: string; as?: "groq-failed-generation" | "groq-overflow" | "openai-overflow" | "openai-responses-overflow" | "openai-id-too-long" | "openai-text-too-long" | "openai-over-minute-limit" | "openai-throttled" | "openai-server-error" | "openai-quota" | "openai-key" | "openai-no-model" | "openai-unsupported" | "openai-call-unanswered" | "openai-result-orphaned" | "openai-id-unknown" | "openai-calls-empty" | "openai-content-null" | "openai-image-in-result" | "openai-output-missing" | "openai-call-missing" | "openai-reasoning-unstored" | "openai-reasoning-alone" | "anthropic-overflow" | "anthropic-no-room-to-reply" | "anthropic-too-large" | "anthropic-throttled" | "anthropic-overloaded" | "anthropic-quota" | "anthropic-key" | "anthropic-call-unanswered" | "anthropic-result-orphaned" | "anthropic-id-reused" | "anthropic-message-empty" | "anthropic-text-empty" | "anthropic-text-blank" | "anthropic-surrogate" | "anthropic-prefill" | "anthropic-image-mistyped" | "anthropic-signature-invalid" | "anthropic-thinking-lost" | "gemini-overflow" | "gemini-not-in-plan" | "gemini-quota" | "gemini-throttled" | "gemini-exhausted" | "gemini-overloaded" | "gemini-key" | "gemini-call-unanswered" | "gemini-result-orphaned" | "gemini-parts-empty" | "gemini-role-unknown" | "gemini-signature-lost" | "deepseek-overflow" | "deepseek-quota" | "deepseek-call-unanswered" | "deepseek-result-orphaned" | "deepseek-calls-empty" | "deepseek-reasoning-lost" | "mistral-overflow" | "mistral-user-after-result" | "mistral-result-orphaned" | "mistral-call-unanswered" | "mistral-prefill" | "mistral-assistant-empty" | "ollama-overflow" | "ollama-arguments-invalid" | "vllm-overflow" | "vllm-arguments-invalid" | "openrouter-overflow" | "openrouter-throttled" | "llamacpp-overflow" | "xai-overflow" | "lmstudio-overflow" | "lmstudio-overflow-on-load" | "together-overflow" | "kimi-overflow" | "copilot-overflow" | "minimax-overflow" | "dashscope-overflow"; html?: boolean; retryAfter?: string; inStream?: boolean }; breakdown?: "no_events" | "html" | "reset"; optional?: boolean; repeat?: number | "forever"; steps?: Array<PlainStep>; subagents?: Array<{ prompt: string; steps: Array<PlainStep> }>; delegate?: { prompt: string; steps: Array<PlainStep> } | Array<{ prompt: string; steps: Array<PlainStep> }> };

export interface SuiteTurn {
  name?: string;
  phase?: "init" | "scaffold" | "feature" | "build" | "test" | "review";
  prompt?: string;
  local?: boolean;
  use?: "allowCommand" | "denyTool" | "readOnly" | "blockingHook" | "mcp" | "delegate" | "images" | "compact" | "changeModel";
  faults?: Array<{ type?: "rate_limit" | "server_error" | "cut_stream" | "stall" | "malformed_arguments" | "empty_reply"; step?: PlainStep; on?: "turn" | "side" | "subagent"; at?: number; times?: number | "forever"; retryAfter?: string; for?: string }>;
  restart?: "exit" | "kill" | "torn";
  type?: { during: "tool"; once: string; text: string } | { during: "reply"; at?: number; text: string };
  interrupt?: { during: "tool"; once: string } | { during: "reply"; at?: number } | { during: "pause" } | { during: "call" } | { during: "side" };
  kill?: { during: "tool"; once: string } | { during: "reply"; at?: number } | { during: "pause" } | { during: "call" } | { during: "side" };
  permission?: "allow" | "deny";
  keys?: Array<string | number | { type: string } | { waitFor: string }>;
  checks?: Array<Check>;
  ends?: "normally" | "in_error" | "either";
  steps?: Array<Step>;
}

export interface Suite {
  $schema?: string;
  formatVersion?: number;
  id: string;
  kind?: "stack" | "scenario" | "probe" | "task" | "drill";
  quick?: boolean;
  description?: string;
  untrusted?: boolean;
  knownFailure?: string | { reason: string; agents: Array<string> };
  plugins?: Array<string>;
  requires?: Array<string>;
  components?: { [name: string]: { dir?: string; requires?: Array<string> } };
  warm?: { [name: string]: { run: string; component?: string } };
  agents?: Array<string>;
  model?: string;
  image?: string;
  network?: "host" | "bridged" | "isolated" | "none";
  allowPorts?: Array<number>;
  fixture?: string;
  script?: string;
  solution?: string;
  inputs?: { [name: string]: Array<string> | { from: number; to: number } };
  limits?: { maxExchanges?: number; turnTimeout?: string; commandTimeout?: string; sessionTimeout?: string; idleTimeout?: string };
  family?: "model" | "service" | "tools" | "memory" | "user" | "cost";
  harm?: string;
  rank?: "limit" | "loss" | "dead" | "misled" | "waste";
  needs?: Array<"read" | "write" | "edit" | "search" | "run" | "delegate" | "history" | "conversation" | "instructions">;
  files?: { [name: string]: LongText | { base64: string } | { executable: LongText | { base64: string } } | { link: string } };
  home?: { [name: string]: LongText | { base64: string } | { executable: LongText | { base64: string } } | { link: string } } | string;
  env?: { [name: string]: string };
  features?: { allowCommand?: { command: string }; denyTool?: { tool: "read" | "write" | "edit" | "search" | "run" | "delegate" }; readOnly?: { [name: string]: never }; blockingHook?: { tool: "read" | "write" | "edit" | "search" | "run" | "delegate"; reason?: string }; mcp?: { name?: string; tools?: Array<{ name: string; description?: LongText; inputSchema?: { [name: string]: unknown }; outputSchema?: { [name: string]: unknown }; result?: LongText | { text?: LongText; image?: { base64: string; mimeType?: string }; parts?: Array<LongText | { base64: string; mimeType?: string } | { type: string }>; structured?: { [name: string]: unknown }; isError?: boolean; error?: { code?: number; message: string }; delay?: string; dies?: boolean }; late?: boolean }>; dead?: boolean; startDelay?: string; noise?: Array<"stdout" | "stderr" | "messages">; pageSize?: number }; delegate?: { [name: string]: never }; images?: { [name: string]: never }; compact?: { [name: string]: never }; changeModel?: { to: string } };
  provider?: { profile?: "openai" | "anthropic" | "gemini" | "deepseek" | "mistral" | "ollama" | "vllm"; contextWindow?: number; bytesPerToken?: number; fills?: Array<number>; facts?: Array<string> };
  replay?: { volatile?: Array<string>; flakyTools?: Array<string>; allowKillByName?: boolean };
  turns: Array<SuiteTurn>;
  checks?: Array<Check>;
}
