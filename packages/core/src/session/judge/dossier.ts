import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import type { SessionSummary, ToolUse, TurnRecord } from "../../domain/summary.ts";

/** In characters, for the turns and the files alike. */
const HALF_LIMIT = 40_000;
const MAX_FILE = 8000;
const MAX_CALLS = 60;
const MAX_NAMES_LEFT_OUT = 50;
const GENERATED =
  /(^|\/)(package-lock\.json|pnpm-lock\.yaml|[^/]+\.(lock|map|min\.js)|gradlew(\.bat)?|mvnw(\.cmd)?)$/;

/** What the judge is shown. It holds no verdict, time or tool output, so equal work gives an equal dossier. */
export type Dossier = ReturnType<typeof compileDossier>;

const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}[cut]` : text;

function callLine({ name, actions: [action], result }: ToolUse): string {
  const subject = action?.command ?? action?.path ?? action?.pattern ?? name;
  const line = `${action?.kind ?? "other"} ${cut(subject, 120)}`;
  if (result?.failed === false) return line;
  return `${line} (${result?.running ? "still running" : "failed"})`;
}

function turnEntry({ index, prompt, reply, toolUses }: TurnRecord, room: number) {
  const calls = toolUses.slice(0, MAX_CALLS).map(callLine).join("\n");
  return {
    turn: index,
    prompt: cut(prompt, room),
    calls: cut(calls, room),
    reply: cut(reply, room),
  };
}

export function compileDossier({ start, turns }: SessionSummary, workspace: FileView) {
  const instructionFile = start?.instructionFile ?? "";
  const touched = new Set(turns.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const rank = (path: string): number => (path === instructionFile ? 0 : touched.has(path) ? 1 : 2);
  const files: { path: string; content: string }[] = [];
  const leftOut: string[] = [];
  let room = HALF_LIMIT;
  for (const path of workspace.list().sort((a, b) => rank(a) - rank(b))) {
    const text = GENERATED.test(path) || room < path.length ? undefined : workspace.readText(path);
    const content = cut(text ?? "", MAX_FILE);
    if (text === undefined || text.includes("\0") || content.length + path.length > room) {
      leftOut.push(cut(path, 200));
    } else {
      files.push({ path, content });
      room -= content.length + path.length;
    }
  }
  return {
    instructionFile,
    turns: turns.map((turn) => turnEntry(turn, Math.floor(HALF_LIMIT / turns.length / 3))),
    files,
    filesLeftOut: leftOut.slice(0, MAX_NAMES_LEFT_OUT),
  };
}
