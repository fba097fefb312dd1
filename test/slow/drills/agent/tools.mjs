// The five tools. Each returns text or throws.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { shell } from "./shell.mjs";

const spec = (description, required, optional = {}) => ({ description, required, optional });
const SPECS = {
  view_text: spec("Read a file, from line `offset` on.", ["path"], { offset: "integer" }),
  save_text: spec("Create or overwrite a file.", ["path", "content"]),
  swap_text: spec("Replace the one occurrence of `old` in a file.", ["path", "old", "new"]),
  find_text: spec("Search files for a regular expression.", ["pattern"], { path: "string" }),
  run_line: spec("Run a bash command.", ["command"], { timeout_ms: "integer" }),
};

function define([name, { description, required, optional }]) {
  const properties = {};
  for (const key of required) properties[key] = { type: "string" };
  for (const [key, type] of Object.entries(optional)) properties[key] = { type };
  const parameters = { type: "object", properties, required };
  return { type: "function", function: { name, description, parameters } };
}

function* filesIn(path) {
  if (fs.statSync(path).isFile()) return yield path;
  for (const entry of fs.readdirSync(path, { withFileTypes: true })) {
    if ([".git", "node_modules"].includes(entry.name)) continue;
    if (entry.isFile() || entry.isDirectory()) yield* filesIn(join(path, entry.name));
  }
}

function bytesOf(path) {
  if (!fs.statSync(path).isFile()) throw new Error(`${path} is not a regular file.`);
  return fs.readFileSync(path);
}

export const tools = {
  outputLimit: 24_000,
  definitions: () => Object.entries(SPECS).map(define),
  exists: (name) => Object.hasOwn(SPECS, name),

  parse(text) {
    try {
      const value = JSON.parse(text);
      return value?.constructor === Object ? value : undefined;
    } catch {
      return undefined;
    }
  },

  validate(name, args) {
    if (!args) throw new Error("Invalid arguments: not a complete JSON object. Nothing was run.");
    for (const key of SPECS[name].required) {
      if (typeof args[key] !== "string") throw new Error(`The required string ${key} is missing.`);
    }
    for (const [key, type] of Object.entries(SPECS[name].optional)) {
      args[key] ??= undefined;
      if (args[key] === undefined) continue;
      const fits = type === "integer" ? Number.isInteger(args[key]) : typeof args[key] === type;
      if (!fits) throw new Error(`Invalid arguments: ${key} must be of type ${type}.`);
    }
  },

  async call({ name, arguments: text }) {
    try {
      if (!tools.exists(name)) throw new Error(`Unknown tool ${name}. Use ${Object.keys(SPECS)}.`);
      const args = tools.parse(text);
      tools.validate(name, args);
      const output = await tools[name](args);
      return { text: tools.present(output), failed: false };
    } catch (error) {
      return { text: tools.present(`Error: ${error.message}`), failed: true };
    }
  },

  present: (text) => tools.shorten(text, tools.outputLimit) || "(no output)",

  shorten(text, limit) {
    if (text.length <= limit) return text;
    const head = text.slice(0, limit / 2).replace(/[\ud800-\udbff]$/, "");
    const tail = text.slice(-limit / 2).replace(/^[\udc00-\udfff]/, "");
    return `${head}\n[output truncated: the middle was omitted]\n${tail}`;
  },

  view_text({ path, offset = 1 }) {
    const bytes = bytesOf(path);
    if (bytes.includes(0)) return `(binary file of ${bytes.length} bytes)`;
    const lines = bytes.toString().split("\n");
    if (offset > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);
    return lines.slice(Math.max(0, offset - 1)).join("\n");
  },

  save_text({ path, content }) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content);
    return `Wrote ${path}.`;
  },

  /** Edits work on one character per byte, so that untouched bytes stay as they are. */
  swap_text({ path, old, new: replacement }) {
    const asBytes = (text) => Buffer.from(text).toString("latin1");
    const before = bytesOf(path).toString("latin1");
    const after = tools.swap(before, asBytes(old), asBytes(replacement));
    fs.writeFileSync(path, after, "latin1");
    return `Edited ${path}.`;
  },

  swap(text, old, replacement) {
    const withCrlf = (part) => part.replace(/\r?\n/g, "\r\n");
    const onlyCrlf = text.includes("\r\n") && text === withCrlf(text);
    const convert = onlyCrlf || !text.includes(old);
    const target = convert ? withCrlf(old) : old;
    tools.requireOneMatch(text, target);
    return tools.replace(text, target, convert ? withCrlf(replacement) : replacement);
  },

  requireOneMatch(text, old) {
    if (!old || !text.includes(old)) throw new Error("The old text was not found.");
    if (text.indexOf(old) !== text.lastIndexOf(old)) throw new Error("The old text is not unique.");
  },

  replace: (text, old, replacement) => text.replace(old, () => replacement),

  find_text({ pattern, path }) {
    const expression = new RegExp(pattern);
    const hits = [];
    for (const file of filesIn(path || ".")) {
      const bytes = bytesOf(file);
      if (bytes.includes(0)) continue;
      for (const [index, line] of bytes.toString().split(/\r?\n/).entries()) {
        if (expression.test(line)) hits.push(`${file}:${index + 1}:${line}`);
      }
    }
    return hits.join("\n") || "No matches.";
  },

  run_line({ command, timeout_ms: asked }) {
    return shell.run(command, asked > 0 ? Math.min(asked, 600_000) : undefined);
  },
};
