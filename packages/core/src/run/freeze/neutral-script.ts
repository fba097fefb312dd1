/** Puts what a model did in one session into the verbs of a script, which fit every agent. */
import {
  asObject,
  asObjects,
  groupBy,
  type JsonObject,
  parseJson,
  shellLine,
} from "@dhelix-e2e/base";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import type { ToolAction } from "../../analysis/shell/tool-action.ts";
import type { ExchangeRecord } from "../../domain/events.ts";
import type { ToolUse, TurnRecord } from "../../domain/summary.ts";
import type { WrittenAction, WrittenStep } from "../../suite/script-schema.ts";

/** The names under which agents take a file's content, and the two sides of an edit. */
export type ArgumentNames = Readonly<Record<"content" | "old" | "new", readonly string[]>>;

interface ScriptContext {
  names: ArgumentNames;
  /** Hears of what the script does differently from the session. */
  note(message: string): void;
}

/** With `isVerbatim`, the call is repeated as it was made, and not put into a verb. */
export type PlayedUse = ToolUse & { isVerbatim?: boolean };

/** What is needed of a turn, which an agent's own log can tell too. */
interface PlayedTurn extends Pick<TurnRecord, "index" | "reply"> {
  toolUses: PlayedUse[];
  exchanges: (Pick<ExchangeRecord, "index" | "text"> & Partial<ExchangeRecord>)[];
}

type FileTexts = Pick<FileView, "readText">;

const changesFile = ({ kind, viaShell }: ToolAction): boolean =>
  !viaShell && (kind === "write" || kind === "edit");

function runsCommandAfter({ toolUses }: PlayedTurn, use: ToolUse): boolean {
  const later = toolUses.slice(toolUses.indexOf(use) + 1);
  return later.some(({ actions }) => actions.some(({ kind }) => kind === "run"));
}

function textAmong(args: JsonObject, names: readonly string[]): string | undefined {
  return names.map((name) => args[name]).find((value) => typeof value === "string");
}

/** Undefined for a change that the verbs cannot repeat exactly, such as a patch or a replacement of every match. */
function exactChange(
  use: ToolUse,
  { kind, path = "" }: ToolAction,
  names: ArgumentNames,
): WrittenAction[] | undefined {
  const args = asObject(parseJson(use.arguments));
  if (kind === "write") {
    const content = textAmong(args, names.content);
    return content === undefined ? undefined : [{ write: { path, content } }];
  }
  const edits: WrittenAction[] = [];
  for (const edit of Array.isArray(args.edits) ? asObjects(args.edits) : [args]) {
    const old = textAmong(edit, names.old);
    const replacement = textAmong(edit, names.new);
    const hasOption = Object.values(edit).includes(true);
    if (!old || replacement === undefined || hasOption) return undefined;
    edits.push({ edit: { path, old, new: replacement } });
  }
  return edits;
}

function plainAction({ kind, path, command, pattern }: ToolAction): WrittenAction | undefined {
  if (kind === "run" && command)
    return { run: path && path !== "." ? `cd ${shellLine([path])} && ${command}` : command };
  if (kind === "read" && path) return { read: path };
  if (kind === "search" && pattern) return { search: pattern };
  if (kind === "list") return { run: shellLine(["ls", path || "."]) };
  if (kind === "mkdir" && path) return { run: shellLine(["mkdir", "-p", path]) };
  return kind === "delete" && path ? { run: shellLine(["rm", path]) } : undefined;
}

export class NeutralScript {
  /** Files that the session has read only through the shell. Some agents refuse to change those. */
  private readonly readByShell = new Set<string>();
  private readonly known = new Set<string>();

  constructor(private readonly context: ScriptContext) {}

  /** Call it for each turn in order. `after` is the workspace as that turn left it. */
  stepsOf(turn: PlayedTurn, after: FileTexts): WrittenStep[] {
    const wholeFiles = this.inexactFiles(turn, after);
    // A fault stays in the suite, and makes its own calls again.
    const faults = turn.exchanges.filter(({ origin }) => origin === "fault");
    const own = turn.toolUses.filter((use) => !faults.some(({ index }) => index === use.exchange));
    const steps = groupBy(own, ({ exchange }) => exchange).flatMap((uses): WrittenStep[] => {
      const ofCalls = uses.map((use) => this.actionsOf(use, wholeFiles));
      const actions = ofCalls.flat();
      const isParallel = actions.length > 1 && ofCalls.every(({ length }) => length <= 1);
      const [first, ...rest] = isParallel ? [{ parallel: actions }] : actions;
      const say = turn.exchanges.find(({ index }) => index === uses[0].exchange)?.text.trim();
      return first ? [{ ...(say && { say }), ...first }, ...rest] : [];
    });
    const last = turn.exchanges.findLast(({ side, finish }) => !side && finish === "stop");
    return [...steps, { say: last?.text ?? turn.reply }];
  }

  /** The files that some call of the turn changed in a way of its own, each with the one write that stands for it. */
  private inexactFiles(turn: PlayedTurn, after: FileTexts): Map<string, WrittenAction[]> {
    const files = new Map<string, WrittenAction[]>();
    for (const use of turn.toolUses.filter(({ result }) => !result?.failed)) {
      for (const action of use.actions.filter(changesFile)) {
        const { path = "" } = action;
        if (files.has(path) || exactChange(use, action, this.context.names)) continue;
        const content = after.readText(path);
        files.set(path, content === undefined ? [] : [{ write: { path, content } }]);
        const outcome =
          content === undefined
            ? "is left out, as its content was not kept"
            : "is written whole, as the turn left it";
        this.context.note(`Turn ${turn.index}: ${path}, which ${use.name} changed, ${outcome}.`);
        if (runsCommandAfter(turn, use)) {
          this.context.note(
            `Turn ${turn.index}: later commands may see ${path} in another state than they did. Check any that tests, changes or moves it.`,
          );
        }
      }
    }
    return files;
  }

  private actionsOf(use: PlayedUse, wholeFiles: Map<string, WrittenAction[]>): WrittenAction[] {
    const { names, note } = this.context;
    if (use.isVerbatim) return [{ call: { name: use.name, arguments: use.arguments } }];
    return use.actions.flatMap((action): WrittenAction[] => {
      const { kind, path = "", viaShell } = action;
      if (kind === "read") (viaShell ? this.readByShell : this.known).add(path);
      if (viaShell) return [];
      if (!changesFile(action)) {
        const plain = plainAction(action);
        if (!plain) note(`Turn ${use.turn}: ${use.name} is left out, as no verb stands for it.`);
        return plain ? [plain] : [];
      }
      if (use.result?.failed) {
        note(
          `Turn ${use.turn}: a failed ${use.name} of ${path} is left out, as another agent might apply it.`,
        );
        return [];
      }
      const changes = wholeFiles.get(path)?.splice(0) ?? exactChange(use, action, names) ?? [];
      const needsRead = this.readByShell.has(path) && !this.known.has(path);
      this.known.add(path);
      return needsRead ? [{ read: path }, ...changes] : changes;
    });
  }
}
