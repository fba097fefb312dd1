import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type JsonObject, mapValues, orNothing } from "@dhelix-e2e/base";
import type OpenAI from "openai";
import picomatch from "picomatch";
import type { User } from "./serve.ts";

const COMMAND_TIMEOUT_MS = 120_000;
const MAX_COMMAND_OUTPUT = 20_000;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

export interface Output {
  text: string;
  /** As data URLs. */
  images?: string[];
}

export interface Tool {
  spec: OpenAI.FunctionDefinition;
  /** Rejects when the tool fails. */
  run(args: JsonObject, user: User): Promise<Output>;
}

interface TextTool {
  description: string;
  /** Descriptions by name. Every argument is required text. */
  parameters: Record<string, string>;
  /** Throws when the tool fails. */
  run(argument: (name: string) => string, user: User): string | Promise<string>;
}

/** Where output is cut, the model is always told, and never gets half a character. */
const withoutHalves = (text: string): string => text.replace(/\p{Surrogate}/gu, "");

export function keepStart(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${withoutHalves(text.slice(0, length))}\n(the rest of the output was cut)`;
}

function keepEnd(text: string, length: number): string {
  if (text.length <= length) return text;
  return `(the start of the output was cut)\n${withoutHalves(text.slice(-length))}`;
}

function filesBelow(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      if (entry.isDirectory()) {
        return SKIPPED_FOLDERS.has(entry.name) ? [] : filesBelow(join(folder, entry.name));
      }
      return entry.isFile() ? [join(folder, entry.name)] : [];
    })
    .sort();
}

async function runShell(command: string, interruption: AbortSignal): Promise<string> {
  // One pipe for both streams keeps their order the same on every run.
  const child = spawn("bash", ["-c", `exec 2>&1\n${command}`], {
    stdio: ["ignore", "pipe", "ignore"],
    // In a group of its own, the command can signal its group, and can be ended with all that it started.
    detached: true,
  });

  const endGroup = (): unknown => orNothing(() => process.kill(-Number(child.pid), "SIGKILL"));
  const timer = setTimeout(endGroup, COMMAND_TIMEOUT_MS).unref();
  interruption.addEventListener("abort", endGroup);
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output = keepEnd(output + text, MAX_COMMAND_OUTPUT);
  });
  const drained = new Promise((resolve) => child.once("close", resolve));
  const [code, signal] = await once(child, "exit", { signal: interruption }).catch(
    (error: unknown) => {
      throw output === "" ? error : new Error(`the command was interrupted\n${output}`);
    },
  );
  clearTimeout(timer);
  interruption.removeEventListener("abort", endGroup);
  // A background process may hold the pipe open for ever.
  await Promise.race([drained, delay(500, undefined, { ref: false })]);
  if (code === 0) return output || "(no output)";
  const ending = signal ? `was killed by ${signal}` : `exited with code ${code}`;
  throw new Error(`the command ${ending}\n${output}`);
}

function read(path: string): string {
  const text = readFileSync(path, "utf8");
  if (text.includes("\0")) throw new Error(`${path} is a binary file`);
  return text || "(empty file)";
}

/** Works on bytes, so that the rest of a file stays as it was in any encoding. */
function edit(path: string, old: string, added: string): string {
  // A small model gives up on the bare error.
  if (!existsSync(path)) {
    throw new Error(
      `ENOENT: no such file or directory, open '${path}'. Call file_write to create it.`,
    );
  }
  const file = readFileSync(path);
  // A model writes "\n" whatever the file has.
  const asInFile = (text: string): string =>
    file.includes(old) ? text : text.replace(/\r?\n/g, "\r\n");
  const [before, after] = [asInFile(old), asInFile(added)];
  const start = file.indexOf(before);
  const rest = file.subarray(start + Buffer.byteLength(before));
  if (before === "" || start < 0 || rest.includes(before)) {
    throw new Error(`old_string must occur exactly once in ${path}`);
  }
  writeFileSync(path, Buffer.concat([file.subarray(0, start), Buffer.from(after), rest]));
  return `Edited ${path}`;
}

function grep(pattern: RegExp): string[] {
  return filesBelow(".")
    .filter((path) => statSync(path).size < 1_000_000)
    .flatMap((path) =>
      readFileSync(path, "utf8")
        .split("\n")
        .flatMap((line, at) => (pattern.test(line) ? [`${path}:${at + 1}:${line}`] : [])),
    );
}

const path = "Path of the file, relative to the working directory";

const TEXT_TOOLS: Record<string, TextTool> = {
  file_read: {
    description: "Read a text file.",
    parameters: { path },
    run: (argument) => read(argument("path")),
  },
  file_write: {
    description: "Create or replace a file. Missing folders are created.",
    parameters: { path, content: "The whole content" },
    run(argument) {
      mkdirSync(dirname(argument("path")), { recursive: true });
      writeFileSync(argument("path"), argument("content"));
      return `Wrote ${argument("path")}`;
    },
  },
  file_edit: {
    description: "Replace one piece of text in a file.",
    parameters: {
      path,
      old_string: "Text that occurs exactly once",
      new_string: "Its replacement",
    },
    run: (argument) => edit(argument("path"), argument("old_string"), argument("new_string")),
  },
  bash_exec: {
    description: "Run a shell command and return its output.",
    parameters: { command: "The command line" },
    run: (argument, { signal }) => runShell(argument("command"), signal),
  },
  glob_search: {
    description: "List the files whose path matches a glob.",
    parameters: { pattern: "A glob such as src/**/*.js" },
    run(argument) {
      const matches = picomatch(argument("pattern"), { dot: true });
      const files = filesBelow(".").filter((file) => matches(file));
      return files.join("\n") || "(no files)";
    },
  },
  grep_search: {
    description: "Find the lines that match a regular expression, in all files.",
    parameters: { pattern: "A JavaScript regular expression" },
    run: (argument) => grep(new RegExp(argument("pattern"))).join("\n") || "(no matches)",
  },
};

export function textTool(name: string, { description, parameters, run }: TextTool): Tool {
  const properties = mapValues(parameters, (about) => ({ type: "string", description: about }));
  const required = Object.keys(properties);
  return {
    spec: { name, description, parameters: { type: "object", properties, required } },
    async run(args, user) {
      const argument = (key: string): string => {
        const value = args[key];
        if (typeof value !== "string") throw new Error(`${name} needs the text argument "${key}"`);
        return value;
      };
      return { text: await run(argument, user) };
    },
  };
}

export const TOOLS = Object.entries(TEXT_TOOLS).map(([name, tool]) => textTool(name, tool));
