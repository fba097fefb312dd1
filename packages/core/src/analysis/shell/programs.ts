/** What common programs do to the files that their arguments name. */

import { posix } from "node:path";
import type { ToolAction, ToolKind } from "./tool-action.ts";

const ENVELOPE_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$/gm;
const ENVELOPE_KINDS = {
  "Add File": "write",
  "Update File": "edit",
  "Delete File": "delete",
  "Move to": "write",
} as const;
const DIFF_HEADER = /^--- (?:a\/)?([^\t\n]+).*\n\+\+\+ (?:b\/)?([^\t\n]+).*\n@@/gm;

/** The files that a patch touches, whether it is a `*** Begin Patch` envelope or a unified diff. */
export function patchActions(patch: string): ToolAction[] {
  const inEnvelope = [...patch.matchAll(ENVELOPE_HEADER)].map(
    ([, verb, path]): ToolAction => ({
      kind: ENVELOPE_KINDS[verb as keyof typeof ENVELOPE_KINDS],
      path,
    }),
  );
  if (inEnvelope.length > 0) return inEnvelope;
  return [...patch.matchAll(DIFF_HEADER)].map(([, before, after]): ToolAction => {
    if (after === "/dev/null") return { kind: "delete", path: before };
    return { kind: before === "/dev/null" ? "write" : "edit", path: after };
  });
}

export interface ProgramUse {
  actions: ToolAction[];
  /** Whether it prints the text that it reads, from its files or from a pipe. */
  prints?: boolean;
}

type Program = (args: readonly string[], input: string) => ProgramUse;

interface Arguments {
  operands: string[];
  /** Each letter of a cluster such as `-ni` stands alone, as `-n` and `-i`. */
  flags: Map<string, string>;
}

/** `valued` lists the flags that take a value. */
function split(args: readonly string[], valued = ""): Arguments {
  const takesValue = new Set(valued.split(" "));
  const operands: string[] = [];
  const flags = new Map<string, string>();
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (arg === "--") return { operands: [...operands, ...rest.reverse()], flags };
    if (arg.startsWith("--")) {
      const [name = "", value] = arg.split("=");
      flags.set(name, value ?? (takesValue.has(name) ? rest.pop() : "") ?? "");
    } else if (arg.startsWith("-")) {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        flags.set(name, takesValue.has(name) ? arg.slice(at + 1) || (rest.pop() ?? "") : "");
        if (takesValue.has(name)) break;
      }
    } else operands.push(arg);
  }
  return { operands, flags };
}

const each = (kind: ToolKind, paths: readonly string[]): ToolAction[] =>
  paths.map((path) => ({ kind, path }));
const hasAny = ({ flags }: Arguments, names: string): boolean =>
  names.split(" ").some((name) => flags.has(name));
const printing = (paths: readonly string[]): ProgramUse => ({
  actions: each("read", paths),
  prints: true,
});

/** A filter may well print none of its file. */
const filtering = (paths: readonly string[]): ProgramUse => ({
  actions: paths.map((path) => ({ kind: "read", path, uncertain: true })),
  prints: true,
});

const printer =
  (valued?: string): Program =>
  (args) =>
    printing(split(args, valued).operands);

const acting =
  (kind: ToolKind, valued?: string): Program =>
  (args) => ({ actions: each(kind, split(args, valued).operands) });

const headOrTail: Program = (args) => {
  const { operands, flags } = split(args, "-n -c --lines --bytes");
  const printsNothing = args.includes("-0") || [...flags.values()].includes("0");
  if (printsNothing) return { actions: [] };
  return flags.has("-c") || flags.has("--bytes") ? filtering(operands) : printing(operands);
};

const sed: Program = (args) => {
  const inPlace = args.some((arg) => /^(-[nErsuz]*i|--in-place)/.test(arg));
  const scriptFlags = "-e -f --expression --file";
  const words = args.filter((arg) => arg !== "" && !/^-i./.test(arg));
  const given = split(words, scriptFlags);
  const files = given.operands.slice(hasAny(given, scriptFlags) ? 0 : 1);
  return inPlace ? { actions: each("edit", files) } : filtering(files);
};

const perl: Program = (args) => {
  const inPlace = args.some((arg) => /^-[0-9pnlaw]*i/.test(arg));
  const scriptAt = args.findIndex((arg) => /^-\w*[eE]$/.test(arg));
  if (!inPlace || scriptAt < 0) return { actions: [] };
  return { actions: each("edit", split(args.slice(scriptAt + 2)).operands) };
};

const GREP_VALUED =
  "-e -f -m -A -B -C -g -t --regexp --glob --type --include --exclude --max-count";
const GREP_SILENT =
  "-q -c -l -L --quiet --silent --count --files-with-matches --files-without-match";

const grep: Program = (args) => {
  const given = split(args, GREP_VALUED);
  if (given.flags.has("--files")) return { actions: [{ kind: "list" }] };
  const pattern = given.flags.get("-e") ?? given.flags.get("--regexp") ?? given.operands.shift();
  const search: ToolAction[] =
    given.operands.length > 0 || hasAny(given, "-r -R") ? [{ kind: "search", pattern }] : [];
  if (hasAny(given, GREP_SILENT)) return { actions: search };
  const files = given.operands.filter((path) => posix.extname(path) !== "");
  return { actions: [...search, ...filtering(files).actions], prints: true };
};

const afterScript =
  (valued: string): Program =>
  (args) =>
    filtering(split(args, valued).operands.slice(1));

const tee: Program = (args) => {
  const given = split(args);
  const kind = hasAny(given, "-a --append") ? "edit" : "write";
  return { actions: each(kind, given.operands), prints: true };
};

function copying(args: readonly string[], { moves }: { moves: boolean }): ProgramUse {
  const sources = split(args).operands;
  const target = sources.pop() ?? "";
  const intoFolder = sources.length > 1 || /(^|\/)\.?$/.test(target);
  const targets = sources.map((one) =>
    intoFolder ? posix.join(target, posix.basename(one)) : target,
  );
  return { actions: [...each("write", targets), ...each("delete", moves ? sources : [])] };
}

const git: Program = (args, input) => ({
  actions: args[0] === "apply" && !args.includes("--check") ? patchActions(input) : [],
});
const applyPatch: Program = (args, input) => ({
  actions: patchActions([input, ...args].join("\n")),
});
const list: Program = (args) => ({
  actions: [{ kind: "list", path: args.find((arg) => !arg.startsWith("-")) }],
});

export const PROGRAMS: ReadonlyMap<string, Program> = new Map<string, Program>([
  ...["cat", "tac", "less", "more", "uniq"].map((name) => [name, printer()] as const),
  ...["ls", "find", "tree"].map((name) => [name, list] as const),
  ...["grep", "egrep", "fgrep", "rg"].map((name) => [name, grep] as const),
  ...["apply_patch", "applypatch", "patch"].map((name) => [name, applyPatch] as const),
  ["bat", printer("-r -l --line-range --language")],
  ["nl", printer("-b -w -s -v -n")],
  ["sort", printer("-k -t -o")],
  ["cut", (args) => filtering(split(args, "-c -d -f -b").operands)],
  ["tr", () => printing([])],
  ["head", headOrTail],
  ["tail", headOrTail],
  ["awk", afterScript("-F -v")],
  ["jq", afterScript("--indent")],
  ["sed", sed],
  ["perl", perl],
  ["tee", tee],
  ["mkdir", acting("mkdir", "-m --mode")],
  ["rm", acting("delete")],
  ["rmdir", acting("delete")],
  ["cp", (args) => copying(args, { moves: false })],
  ["mv", (args) => copying(args, { moves: true })],
  ["git", git],
]);
