import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import picomatch from "picomatch";

const COMMAND_TIMEOUT_MS = 120_000;
const MAX_COMMAND_OUTPUT = 20_000;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

export interface Tool {
  description: string;
  /** Descriptions by name. Every argument is required text. */
  parameters: Record<string, string>;
  /** Throws when the tool fails. */
  run(argument: (name: string) => string, interruption: AbortSignal): string | Promise<string>;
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
    timeout: COMMAND_TIMEOUT_MS,
    signal: interruption,
  });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output = (output + text).slice(-MAX_COMMAND_OUTPUT);
  });
  const drained = new Promise((resolve) => child.once("close", resolve));
  const [code, signal] = await once(child, "exit");
  // A background process may hold the pipe open for ever.
  await Promise.race([drained, delay(500, undefined, { ref: false })]);
  if (code !== 0) {
    throw new Error(
      `the command ${signal ? `was killed by ${signal}` : `exited with code ${code}`}\n${output}`,
    );
  }
  return output || "(no output)";
}

function edit(path: string, before: string, after: string): string {
  const parts = readFileSync(path, "utf8").split(before);
  if (before === "" || parts.length !== 2) {
    throw new Error(`old_string must occur exactly once in ${path}`);
  }
  writeFileSync(path, parts.join(after));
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

export const TOOLS: Record<string, Tool> = {
  file_read: {
    description: "Read a text file.",
    parameters: { path },
    run: (argument) => readFileSync(argument("path"), "utf8") || "(empty file)",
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
    run: (argument, interruption) => runShell(argument("command"), interruption),
  },
  glob_search: {
    description: "List the files whose path matches a glob.",
    parameters: { pattern: "A glob such as src/**/*.js" },
    run(argument) {
      const matches = picomatch(argument("pattern"), { dot: true });
      return (
        filesBelow(".")
          .filter((file) => matches(file))
          .join("\n") || "(no files)"
      );
    },
  },
  grep_search: {
    description: "Find the lines that match a regular expression, in all files.",
    parameters: { pattern: "A JavaScript regular expression" },
    run: (argument) => grep(new RegExp(argument("pattern"))).join("\n") || "(no matches)",
  },
};
