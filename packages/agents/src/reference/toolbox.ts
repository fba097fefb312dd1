/** The tools that the user's settings add, and the rules that every call passes, a sub-agent's too. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { asString, isObject, type JsonObject, orNothing, parseJson } from "@dhelix-e2e/base";
import type OpenAI from "openai";
import type { ToolCall, User } from "./serve.ts";
import type { UserSettings } from "./settings.ts";
import { type Output, TOOLS, type Tool } from "./tools.ts";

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
    private readonly added: () => readonly Tool[] = () => [],
  ) {}

  with(tool: Tool): Toolbox {
    return new Toolbox(this.settings, () => [...this.added(), tool]);
  }

  get specs(): OpenAI.ChatCompletionFunctionTool[] {
    return [...TOOLS, ...this.added()]
      .filter(({ spec }) => !this.isForbidden(spec.name))
      .map(({ spec }) => ({ type: "function", function: spec }));
  }

  /** Rejects when the call is unsound or not allowed, or its tool fails. */
  async run(call: ToolCall, user: User): Promise<Output> {
    const { name } = call;
    if (this.isForbidden(name)) throw new Error(`the user's settings forbid ${name}`);
    this.runHooks(call);
    const tool = [...TOOLS, ...this.added()].find(({ spec }) => spec.name === name);
    if (!tool) throw new Error(`there is no tool named ${name}`);
    // Some services send no text for a call that has no arguments, which only an added tool can take.
    const args = parseJson(call.arguments || (TOOLS.includes(tool) ? "" : "{}"));
    // Node words its own JSON errors differently in each version, which a strict replay would notice.
    if (!isObject(args)) throw new Error(`the arguments of ${name} are not a JSON object`);
    const isAllowed = this.needsNoConsent(name, args) || (await user.permits(call));
    if (!isAllowed) throw new Error("the user denied this call");

    const path = asString(args.path);
    const mayBeImage = this.settings.images && name === "file_read";
    const image = mayBeImage && imageUrlOf(orNothing(() => readFileSync(path)));
    if (image) return { text: `${path} is an image, which follows.`, images: [image] };
    return tool.run(args, user);
  }

  private isForbidden(name: string): boolean {
    const { deny = [], readOnly = false } = this.settings;
    return deny.includes(name) || (readOnly && !HARMLESS_TOOLS.has(name));
  }

  private needsNoConsent(name: string, args: JsonObject): boolean {
    const { allow, readOnly } = this.settings;
    if (!allow && !readOnly) return false;
    if (name !== "bash_exec") return HARMLESS_TOOLS.has(name);
    const line = asString(args.command);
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
