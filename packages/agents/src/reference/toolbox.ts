/** The tools that the user's settings add, and the rules that every call passes, a sub-agent's too. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import {
  asObject,
  asString,
  isObject,
  type JsonObject,
  orNothing,
  parseJson,
} from "@dhelix-e2e/base";
import type OpenAI from "openai";
import type { ToolCall, User } from "./serve.ts";
import type { UserSettings } from "./settings.ts";
import { execute, TOOL_SPECS } from "./tools.ts";

type Spec = OpenAI.ChatCompletionFunctionTool;

export interface Output {
  text: string;
  /** As data URLs. */
  images?: string[];
}

export interface AddedTool {
  spec: Spec["function"];
  /** Rejects when the tool fails. */
  run(args: JsonObject, user: User): Promise<Output>;
}

export const TASK_TOOL = "task";
/** A sub-agent changes nothing by itself, since each of its calls is judged. */
const HARMLESS_TOOLS = new Set(["file_read", "glob_search", "grep_search", TASK_TOOL]);
/** With any of these, a line may do more than run its first program. */
const SHELL_SYNTAX = /[;&|<>`$()\n]/;
const BLOCKING_EXIT = 2;
const MAX_IMAGE_BYTES = 3 * 1024 * 1024;
/** How each format begins. A file's name proves nothing, and services refuse a false image. */
const IMAGE_STARTS = {
  png: /^\x89PNG/,
  jpeg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
};

/** Undefined unless the bytes are an image that a service takes. */
export function imageUrlOf(bytes: Buffer | undefined): string | undefined {
  if (!bytes || bytes.length > MAX_IMAGE_BYTES) return undefined;
  const start = bytes.toString("latin1", 0, 12);
  const [format] = Object.entries(IMAGE_STARTS).find(([, pattern]) => pattern.test(start)) ?? [];
  return format && `data:image/${format};base64,${bytes.toString("base64")}`;
}

export class Toolbox {
  constructor(
    readonly settings: UserSettings,
    private readonly added: () => readonly AddedTool[] = () => [],
  ) {}

  with(tool: AddedTool): Toolbox {
    return new Toolbox(this.settings, () => [...this.added(), tool]);
  }

  get specs(): Spec[] {
    const added = this.added().map(({ spec }): Spec => ({ type: "function", function: spec }));
    return [...TOOL_SPECS, ...added].filter((spec) => !this.isForbidden(spec.function.name));
  }

  /** Rejects when the call is unsound or not allowed, or its tool fails. */
  async run(call: ToolCall, user: User): Promise<Output> {
    if (this.isForbidden(call.name)) throw new Error(`the user's settings forbid ${call.name}`);
    this.runHooks(call);
    // Some services send no text for a call that has no arguments.
    const args = parseJson(call.arguments || "{}");
    const permits = this.needsNoConsent(call) ? async (): Promise<boolean> => true : user.permits;
    const added = this.added().find(({ spec }) => spec.name === call.name);
    const path = asString(asObject(args).path);
    const mayBeImage = this.settings.images && call.name === "file_read";
    const image = mayBeImage ? imageUrlOf(orNothing(() => readFileSync(path))) : undefined;
    if (!added && !image) return { text: await execute(call, { ...user, permits }) };

    if (!isObject(args)) throw new Error(`the arguments of ${call.name} are not a JSON object`);
    if (!(await permits(call))) throw new Error("the user denied this call");
    return (
      added?.run(args, user) ?? {
        text: `${path} is an image, which follows.`,
        images: [`${image}`],
      }
    );
  }

  private isForbidden(name: string): boolean {
    const { deny = [], readOnly = false } = this.settings;
    return deny.includes(name) || (readOnly && !HARMLESS_TOOLS.has(name));
  }

  private needsNoConsent({ name, arguments: json }: ToolCall): boolean {
    const { allow, readOnly } = this.settings;
    if (!allow && !readOnly) return false;
    if (name !== "bash_exec") return HARMLESS_TOOLS.has(name);
    const line = asString(asObject(parseJson(json)).command);
    return (
      !SHELL_SYNTAX.test(line) && (allow ?? []).some((one) => `${line} `.startsWith(`${one} `))
    );
  }

  private runHooks(call: ToolCall): void {
    for (const { tool, command } of this.settings.hooks ?? []) {
      if (tool !== call.name) continue;
      const input = JSON.stringify(call);
      const { status, stderr } = spawnSync(command, { input, encoding: "utf8" });
      if (status === BLOCKING_EXIT) throw new Error(`a hook refused the call: ${stderr.trim()}`);
    }
  }
}
