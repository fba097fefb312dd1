import { asString, parseJson } from "@dhelix-e2e/base";
import { patchActions, type ToolAction } from "@dhelix-e2e/core/checks";

const LITERAL =
  /(?:\b(cmd|workdir)["']?\s*:\s*)?("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)/gs;

function unquote(literal: string): string {
  const unescaped = (sequence: string): string =>
    asString(parseJson(`"${sequence}"`)) || sequence.slice(1);
  return literal.slice(1, -1).replace(/\\(?:u[0-9a-f]{4}|.)/gis, unescaped);
}

/** Codex's `exec` tool takes JavaScript that calls the other tools. This finds the commands and patches that it spells out. */
export function codeModeActions(source: string): ToolAction[] {
  const actions: ToolAction[] = [];
  for (const [, key, literal = ""] of source
    .replace(/["'](cmd|workdir)["']\s*:/g, "$1:")
    .matchAll(LITERAL)) {
    const text = unquote(literal);
    const last = actions.at(-1);
    if (key === "cmd") actions.push({ kind: "run", command: text });
    else if (key === "workdir" && last?.kind === "run") last.path = text;
    else if (text.trimStart().startsWith("*** Begin Patch")) actions.push(...patchActions(text));
  }
  return actions.length > 0 ? actions : [{ kind: "other" }];
}
