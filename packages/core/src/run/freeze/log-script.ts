/**
 * Turns a log's calls into scripted turns with checks. Checks run after a turn, so a turn is split wherever a wrong
 * change could be hidden before it is checked: at a program, and where the model sees the damage and may repair it.
 */
import type { JsonObject } from "@dhelix-e2e/base";
import { runsOtherPrograms } from "../../analysis/shell/commands.ts";
import type { ToolAction } from "../../analysis/shell/tool-action.ts";
import type { CheckSpec } from "../../domain/check-result.ts";
import type {
  AskedChange,
  LoggedCall,
  LoggedTurn,
  Replacement,
} from "../../domain/logged-session.ts";
import type { WrittenStep } from "../../suite/script-schema.ts";
import { ExpectedFiles } from "./expected-files.ts";
import { NeutralScript, type PlayedUse } from "./neutral-script.ts";
import { tryEdits } from "./replacements.ts";
import { altersFile, type StartingFiles } from "./starting-files.ts";

export interface ScriptedTurn {
  name: string;
  prompt: string;
  steps: WrittenStep[];
  checks: CheckSpec[];
}

const GO_ON = "Go on.";
const PAUSE = "I will go on when you say so.";
const NO_REPLY = "Done.";
const OWN_NAMES = { content: ["content"], old: ["old"], new: ["new"] };

export class LogScript {
  readonly turns: ScriptedTurn[] = [];
  private readonly expected: ExpectedFiles;
  private readonly neutral: NeutralScript;
  /** What the log shows of files that the script would leave otherwise. Later edits were made to this. */
  private readonly logged = new Map<string, string>();
  private readonly partial: ReadonlySet<string>;
  private readonly opened = new Set<string>();

  private index = 0;
  private parts = 0;
  private prompt = "";
  private uses: PlayedUse[] = [];
  private exchanges: { index: number; text: string }[] = [];
  /** The log's reply that the last of `exchanges` stands for, if it is no step of our own. */
  private reply: number | undefined;

  constructor(
    starting: StartingFiles,
    private readonly note: (message: string) => void,
  ) {
    this.expected = new ExpectedFiles(starting.texts);
    this.partial = starting.partial;
    this.neutral = new NeutralScript({ names: OWN_NAMES, note });
  }

  /** Call it for each turn in order. */
  add({ index, prompt, calls, reply }: LoggedTurn): void {
    this.index = index;
    this.parts = 0;
    this.prompt = prompt.trim() === "" ? GO_ON : prompt;
    for (const call of calls) this.play(call);
    if (reply === "") this.say("the log has no last reply, so the script makes one up");
    this.endPart(reply || NO_REPLY);
  }

  private say(message: string): void {
    this.note(`Turn ${this.index}: ${message}.`);
  }

  private endPart(reply: string): void {
    const { index, prompt, exchanges, uses: toolUses } = this;
    const steps = this.neutral.stepsOf(
      { index, toolUses, exchanges, reply },
      { readText: () => "" },
    );
    this.parts++;
    const name = `turn ${index} of the log${this.parts > 1 ? `, part ${this.parts}` : ""}`;
    this.turns.push({ name, prompt, steps, checks: this.expected.takeChecks() });
    this.prompt = GO_ON;
    this.uses = [];
    this.exchanges = [];
    this.reply = undefined;
  }

  /** Without `call`, it is a step of our own, in a reply by itself. Arguments that are text are sent as they are. */
  private push(actions: ToolAction[], args: JsonObject | string, call?: LoggedCall): void {
    if (!call || call.reply !== this.reply) {
      this.exchanges.push({ index: this.exchanges.length, text: call?.say ?? "" });
    }
    this.reply = call?.reply;
    const isVerbatim = typeof args === "string";
    const text = isVerbatim ? args : JSON.stringify(args);
    const place = { turn: this.index, exchange: this.exchanges.length - 1, id: "" };
    this.uses.push({ ...place, name: call?.name ?? "", arguments: text, actions, isVerbatim });
  }

  private play(call: LoggedCall): void {
    const { actions, changes, seen, brokenArguments } = call;
    if (brokenArguments !== undefined) {
      this.say(`a broken call of ${call.name} is sent as it was, so it fits only that agent`);
      this.push([], brokenArguments, call);
      return;
    }
    const rest = actions.filter(
      (action) => action.viaShell || !changes.some(({ path }) => path === action.path),
    );
    if (seen && changes.length > 0) this.see(seen);
    for (const change of changes) this.change(change, call);
    if (rest.length > 0) this.act(rest, call);
    if (seen && changes.length === 0) this.see(seen);
  }

  /** Plays all but the writes and edits that are understood. */
  private act(all: readonly ToolAction[], call: LoggedCall): void {
    const isOpaque = (one: ToolAction): boolean =>
      altersFile(one) && !one.viaShell && one.kind !== "delete";
    for (const { path } of all.filter(isOpaque)) {
      this.say(`what ${call.name} did to ${path} is not understood, and is left out`);
    }
    const actions = all.filter(
      (one) => !isOpaque(one) && !(call.failed && altersFile(one) && !one.viaShell),
    );
    const altered = actions.filter(altersFile).map(({ path = "." }) => path);
    const runsProgram = actions.some(({ command }) => command && runsOtherPrograms(command));
    if ((runsProgram || altered.length > 0) && this.expected.isUnchecked()) this.endPart(PAUSE);
    // A glob may name any file.
    if (runsProgram || altered.some((path) => /[*?[]|^\.$/.test(path))) this.expected.doubtAll();
    for (const path of altered) {
      this.expected.forget(path);
      this.logged.delete(path);
    }
    for (const { kind, path = "", viaShell } of actions) {
      if (kind === "read" && !viaShell) this.opened.add(path);
    }
    const plain = actions.filter(({ viaShell }) => !viaShell);
    if (plain.length > 0) this.push(plain, {}, call);
  }

  private see({ path, ...excerpt }: NonNullable<LoggedCall["seen"]>): void {
    if (this.logged.get(path) === excerpt.text) return;
    if (this.expected.confirm(path, excerpt)) {
      if (excerpt.isWhole) this.logged.delete(path);
      return;
    }
    const isUnchecked = this.expected.isUnchecked(path);
    if (isUnchecked && this.isAsLogged(path)) {
      this.say(
        `the log shows ${path} otherwise than the model asked. The check expects what it asked`,
      );
    }
    if (excerpt.isWhole) this.logged.set(path, excerpt.text);
    if (isUnchecked) this.endPart(PAUSE);
  }

  /** Some agents refuse to change a file that the model has not read. */
  private open(path: string): void {
    const mayExist = this.expected.textOf(path) !== undefined || this.logged.has(path);
    if (mayExist && !this.opened.has(path)) this.push([{ kind: "read", path }], {});
    this.opened.add(path);
  }

  private write(path: string, content: string, call?: LoggedCall): void {
    this.open(path);
    this.push([{ kind: "write", path }], { content }, call);
    this.expected.write(path, content);
    this.logged.delete(path);
  }

  private change(change: AskedChange, call: LoggedCall): void {
    const { path } = change;
    if ("edits" in change) this.edit(path, change.edits, call);
    else if (call.failed) this.say(`a failed ${call.name} of ${path} is left out`);
    else this.write(path, change.content, call);
  }

  /** Whether the script has the file exactly as the logged session should have had it. */
  private isAsLogged(path: string): boolean {
    return this.expected.isCertain(path) && !this.partial.has(path) && !this.logged.has(path);
  }

  /** Where an edit fits only the file that the log shows, as the repair of a bug does, the script first writes that. */
  private catchUp(path: string, edits: readonly Replacement[], { failed }: LoggedCall): void {
    const logged = this.logged.get(path);
    const after = failed ? undefined : tryEdits(logged, edits);
    if (logged === undefined || !after) return;
    if (tryEdits(this.expected.textOf(path), edits)) {
      this.logged.set(path, after.text);
      return;
    }
    if (this.expected.isUnchecked(path)) this.endPart(PAUSE);
    this.say(`${path} is first written as the log shows it, since an edit builds on that`);
    this.write(path, logged);
  }

  private edit(path: string, edits: readonly Replacement[], call: LoggedCall): void {
    this.catchUp(path, edits, call);
    const before = this.expected.textOf(path);
    const tried = tryEdits(before, edits);
    const isWronglyRefused = tried?.areUnique && this.isAsLogged(path);
    if (before === undefined || !tried || (call.failed && !isWronglyRefused)) {
      const why = call.failed ? "failed" : "does not fit the file as it was rebuilt";
      this.say(`an edit of ${path} ${why}, and is left out`);
      return;
    }
    if (!tried.areUnique) {
      this.say(`${path} is written whole, as no verb replaces one text in several places`);
      this.write(path, tried.text, call);
      return;
    }
    this.open(path);
    const pairs = tried.edits.map((edit) => ({ old: edit.old, new: edit.new }));
    this.push([{ kind: "edit", path }], { edits: pairs }, call);
    this.expected.edit(path, tried.text, tried.edits);
    if (!call.failed) return;
    this.say(
      `an edit of ${path} failed although it fits the file. The check expects it to be made`,
    );
    this.endPart(PAUSE);
    this.logged.set(path, before);
  }
}
