/** The files that a logged session began with, as far as its reads and edits show them. */
import { posix } from "node:path";
import { groupBy, unique } from "@dhelix-e2e/base";
import type { ToolAction } from "../../analysis/shell/tool-action.ts";
import type { Excerpt, LoggedCall, Replacement } from "../../domain/logged-session.ts";
import { edited } from "./replacements.ts";

/** A log may claim any line number, and the lines before it are made up. */
const MAX_LINE = 100_000;

export const altersFile = ({ kind }: ToolAction): boolean =>
  kind === "write" || kind === "edit" || kind === "delete";

/** Lines that nobody saw are blank, so that the others keep their numbers. */
function pieced(excerpts: readonly Excerpt[]): string {
  const lines: (string | undefined)[] = [];
  for (const { firstLine, text } of excerpts) {
    const start = Math.min(Math.floor(firstLine), MAX_LINE) - 1;
    for (const [at, line] of text.replace(/\n$/, "").split("\n").entries()) {
      lines[start + at] ??= line;
    }
  }
  return Array.from(lines, (line = "") => `${line}\n`).join("");
}

/** Adds each text that an edit replaced and no read had shown. */
function withReplacedTexts(start: string, edits: readonly Replacement[]): string {
  let first = start;
  let now = start;
  for (const edit of edits.filter(({ old }) => old !== "")) {
    const lacking = now.includes(edit.old) ? "" : edit.old.replace(/(?<!\n)$/, "\n");
    first += lacking;
    now = edited(now + lacking, edit);
  }
  return first;
}

/** `calls` are those that name the file, in order. Undefined if the session made the file, or showed none of it. */
function startOf(
  path: string,
  calls: readonly LoggedCall[],
): { text: string; isWhole: boolean } | undefined {
  const excerpts: Excerpt[] = [];
  const edits: Replacement[] = [];
  for (const { seen, changes, actions, failed } of calls) {
    // What is seen after the session's own edit may be that edit's bug.
    if (seen?.path === path && edits.length === 0) {
      if (seen.isWhole) return seen;
      excerpts.push(seen);
    }
    const own = failed ? [] : changes.filter((change) => change.path === path);
    const isEdit = own.length > 0 && own.every((change) => "edits" in change);
    const alters = actions.some(
      (one) => one.path === path && altersFile(one) && (!failed || one.viaShell),
    );
    if (alters && !isEdit) break;
    edits.push(...own.flatMap((change) => ("edits" in change ? change.edits : [])));
  }
  const text = withReplacedTexts(pieced(excerpts), edits);
  return text === "" ? undefined : { text, isWhole: false };
}

export interface StartingFiles {
  texts: Map<string, string>;
  /** Those of which the log shows only a part. */
  partial: Set<string>;
}

function foldersOf(path: string): string[] {
  const above = posix.dirname(path);
  return above === path ? [] : [above, ...foldersOf(above)];
}

export function startingFilesOf(
  calls: readonly LoggedCall[],
  note: (message: string) => void,
): StartingFiles {
  const uses = calls.flatMap((call) =>
    unique(call.actions.flatMap(({ path }) => path ?? [])).map((path) => ({ path, call })),
  );
  // A read of a folder may list it, which looks like a file's text.
  const folders = new Set([".", ...uses.flatMap(({ path }) => foldersOf(path))]);
  const files: StartingFiles = { texts: new Map(), partial: new Set() };
  for (const same of groupBy(uses, ({ path }) => path)) {
    const [{ path, call: first }] = same;
    if (folders.has(path)) continue;
    const own = same.map(({ call }) => call);
    const start = startOf(path, own);
    const wasRead = first.actions.some((one) => one.path === path && one.kind === "read");
    if (start) files.texts.set(path, start.text);
    else if (wasRead && !first.failed)
      note(`${path} was read, but cannot be rebuilt from what was shown.`);
    if (!start || start.isWhole) continue;
    files.partial.add(path);
    note(`The log shows only a part of ${path}, so it starts with that.`);
  }
  return files;
}
