/** What a call asked to have written, whether as arguments or as a patch. */
import { asObject, asObjects, type JsonObject, parseJson } from "@dhelix-e2e/base";
import type { AskedChange, Replacement } from "@dhelix-e2e/core";
import type { ToolAction } from "@dhelix-e2e/core/checks";
import { ARGUMENT_NAMES, type Call, type Role } from "../dialects/table.ts";
import { literalsIn } from "../dialects/tools.ts";

const PATCH_START = "*** Begin Patch";

function textFor(role: Role, args: JsonObject): string | undefined {
  return ARGUMENT_NAMES[role].map((name) => args[name]).find((value) => typeof value === "string");
}

/** The lines that have one of these marks, without it. */
function sideOf(lines: readonly string[], marks: string): string {
  const side = lines.filter((line) => marks.includes(line[0] ?? " "));
  return side.map((line) => `${line.slice(1)}\n`).join("");
}

function patchChanges(patch: string): AskedChange[] {
  const sections = patch.split(/^\*\*\* (?=(?:Add|Update|Delete) File:|End Patch)/m);
  return sections.flatMap((section): AskedChange[] => {
    const [head = "", ...lines] = section.replace(/\n$/, "").split("\n");
    const [, verb, path = ""] = /^(Add|Update) File:(.+)/.exec(head) ?? [];
    if (verb === "Add") return [{ path: path.trim(), content: sideOf(lines, "+") }];
    if (verb !== "Update" || lines[0]?.startsWith("*** Move to:")) return [];
    const hunks = `\n${lines.join("\n")}`.split(/\n@@.*/).filter(Boolean);
    const edits = hunks.map((hunk): Replacement => {
      const marked = hunk.split("\n").slice(1);
      return { old: sideOf(marked, " -"), new: sideOf(marked, " +"), matches: "first" };
    });
    return [{ path: path.trim(), edits }];
  });
}

function replacementOf(edit: JsonObject): Replacement[] {
  const old = textFor("old", edit);
  const replacement = textFor("new", edit);
  if (old === undefined || replacement === undefined) return [];
  const isForAll = edit.replace_all === true || edit.replaceAll === true;
  return [{ old, new: replacement, matches: isForAll ? "all" : undefined }];
}

/** `actions` are the call's own, with their paths as the model wrote them. */
export function changesOf(call: Call, actions: readonly ToolAction[]): AskedChange[] {
  const action = actions.find(({ kind }) => kind === "write" || kind === "edit");
  if (action?.path === undefined) return [];
  const { path } = action;
  const args = asObject(parseJson(call.arguments));
  const content = textFor("content", args);
  if (action.kind === "write" && content !== undefined) return [{ path, content }];
  const edits = (Array.isArray(args.edits) ? asObjects(args.edits) : [args]).flatMap(replacementOf);
  if (edits.length > 0) return [{ path, edits }];
  const input = textFor("patch", args) ?? call.arguments;
  const isPatch = (text: string): boolean => text.trimStart().startsWith(PATCH_START);
  return (isPatch(input) ? [input] : literalsIn(input).filter(isPatch)).flatMap(patchChanges);
}
