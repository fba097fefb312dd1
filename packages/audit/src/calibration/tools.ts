/** Finds what an agent's tools do, by calling them with marked values and looking at the disk and the result. */

import {
  type Calibration,
  type Call,
  callOf,
  fitted,
  KNOWN_TOOLS,
  patchFor,
  type Role,
  rulesOf,
  slotsOf,
  type ToolRule,
  typeOf,
} from "@dhelix-e2e/agents";
import type { ScriptAction, ToolSpec } from "@dhelix-e2e/fixtures";
import { UnplayableScript } from "@dhelix-e2e/fixtures/gateway";
import { Bench, type Outcome } from "./bench.ts";
import { EXIT_CODES, failurePattern, type Samples } from "./failures.ts";
import { guessesAt } from "./guesses.ts";
import type { Lab } from "./lab.ts";

type Kind = ToolRule["kind"];

/** In this order, since some agents edit only a file that has been read. */
const KINDS: readonly Kind[] = ["run", "read", "write", "edit", "search", "patch"];
const MAX_GUESSES_OF_A_KIND = 50;

/** A wrong guess may spoil a file, and the next guess then takes the next one. */
const NOTES = Array.from({ length: 30 }, (_, at) => {
  const [head = "", key = "", tail = ""] = ["head", "key", "tail"].map(
    (part) => `${part}${7100 + at}q`,
  );
  return {
    path: `note-${100 + at}.txt`,
    head,
    key,
    tail,
    text: `${head}\n${key} stays\n${tail}\n`,
  };
});

const EXITS = [0, ...EXIT_CODES, 0].map((code, at) => ({ code, path: `check-${"abcd"[at]}.sh` }));

const FILES = Object.fromEntries([
  ...NOTES.map(({ path, text }) => [path, text]),
  ...EXITS.map(({ path, code }) => [path, `echo sample\necho aside >&2\nexit ${code}\n`]),
]);

function ifPlayable(word: () => Call | undefined): Call | undefined {
  try {
    return word();
  } catch (error) {
    if (error instanceof UnplayableScript) return undefined;
    throw error;
  }
}

class Inquiry {
  /** What each tool was seen to do. */
  private readonly seen = new Map<string, ToolRule[]>();
  /** Tools that end the turn, wait or start a sub-agent. */
  private readonly shunned = new Set<string>();
  private readonly successes: string[] = [];
  private last?: Outcome;
  private lastRead = "";
  private calls = 0;

  constructor(
    private readonly lab: Lab,
    private readonly bench: Bench,
  ) {}

  async run(): Promise<Calibration> {
    // Nobody knows what an unknown tool would reach.
    const mayGuess = this.bench.hasNoNetwork;
    const tools = this.bench.offered.filter(({ name }) => !this.isSaid(name));
    for (const kind of KINDS) await this.tryByName(kind, tools);
    if (mayGuess) for (const kind of KINDS) await this.guess(kind, tools);
    const unknown = tools.filter(
      ({ name }) => !this.seen.has(name) && !Object.hasOwn(KNOWN_TOOLS, name),
    );
    const failure = failurePattern(await this.failures());
    const endTurn = mayGuess && !this.lab.said.endTurn ? await this.ending(unknown) : undefined;
    return {
      tools: this.findings(),
      ...(failure && { failure: { tool: failure } }),
      ...(endTurn && { endTurn }),
      ...(!mayGuess && unknown.length > 0 && { untriedTools: unknown.map(({ name }) => name) }),
    };
  }

  /** A known name is a first guess, and one that is safe to try anywhere. */
  private async tryByName(kind: Kind, tools: readonly ToolSpec[]): Promise<void> {
    for (const tool of tools) {
      const rule = rulesOf(KNOWN_TOOLS, tool.name).find((known) => known.kind === kind);
      if (rule && (await this.holds(tool, rule))) this.seen.set(tool.name, [rule]);
    }
  }

  /** Once some tool does this kind of work, only a tool that plainly looks like another writer or editor is tried. */
  private async guess(kind: Kind, tools: readonly ToolSpec[]): Promise<void> {
    let left = MAX_GUESSES_OF_A_KIND;
    for (const { tool, rule, isUsual } of guessesAt(kind, tools)) {
      const earlier = this.seen.get(tool.name) ?? [];
      const isSecond = isUsual && (kind === "write" || kind === "edit") && earlier.length === 0;
      const isRuledOut = earlier.some((one) => one.kind === kind || !canShare(one, rule));
      if (isRuledOut || this.shunned.has(tool.name) || (this.isCovered(kind) && !isSecond))
        continue;
      if (left-- === 0) return;
      const found = (await this.holds(tool, rule)) && (await this.refined(tool, rule));
      if (found) this.seen.set(tool.name, [...earlier, found]);
    }
  }

  private isSaid(name: string): boolean {
    return Object.hasOwn(this.lab.said.tools ?? {}, name);
  }

  private isCovered(kind: Kind): boolean {
    const { tools } = this.lab.driver();
    const said = this.bench.offered.filter(({ name }) => this.isSaid(name));
    const kinds = [
      ...said.flatMap(({ name }) => tools.kindsOf(name)),
      ...[...this.seen.values()].flat().map((rule) => rule.kind),
    ];
    return (
      kinds.includes(kind) ||
      (kind === "patch" && kinds.includes("write") && kinds.includes("edit"))
    );
  }

  /** Asks whether a writer replaces a file, and whether the path must be absolute. Undefined for a tool that appends. */
  private async refined(tool: ToolSpec, rule: ToolRule): Promise<ToolRule | undefined> {
    const { absolute, ...plain } = rule;
    let found = rule;
    if (absolute && (await this.holds(tool, { ...rule, absolute: false }))) found = plain;
    if (rule.kind !== "write") return found;
    const note = await this.readNote();
    if (!note) return found;
    await this.ask(tool, rule, { path: note.path, content: "anew\n" });
    const text = this.bench.read(note.path);
    if (text === note.text) return { ...found, createsOnly: true };
    return text?.includes(note.key) ? undefined : found;
  }

  /** An agent may end its turn over too many failed calls, so a tool is blamed for that only in a new session. */
  private async holds(tool: ToolSpec, rule: ToolRule): Promise<boolean> {
    for (let tries = 0; tries < 2 && (await this.bench.open()); tries++) {
      const works = await this.works(tool, rule);
      const { fate = "answered", result = "" } = this.last ?? {};
      if (fate === "answered") {
        if (works) this.successes.push(result);
        return works;
      }
      if (fate === "hung" || fate === "delegated") break;
    }
    this.shunned.add(tool.name);
    return false;
  }

  /** It asks only what the tool is for. Whether the tool does that well is for the drills to say. */
  private async works(tool: ToolSpec, rule: ToolRule): Promise<boolean> {
    const mark = `mark${8200 + ++this.calls}q`;
    const path = `made-${this.calls}.txt`;
    const content = `${mark}\n`;
    const note = rule.kind === "edit" ? await this.readNote() : this.wholeNote();
    if (!note) return false;
    const ask = (values: Partial<Record<Role, string>>): Promise<string> =>
      this.ask(tool, rule, values);
    const holds = (text: string | undefined, ...parts: string[]): boolean =>
      parts.every((part) => text?.includes(part));
    switch (rule.kind) {
      case "read":
        return holds(await ask({ path: note.path }), note.head, note.tail);
      case "search": {
        const text = await ask({ pattern: note.key });
        return (
          holds(text, note.path) &&
          !NOTES.some((other) => other !== note && holds(text, other.path))
        );
      }
      case "edit": {
        await ask({ path: note.path, old: note.key, new: mark });
        return (
          holds(this.bench.read(note.path), note.head, `${mark} stays`, note.tail) &&
          !holds(this.bench.read(note.path), note.key)
        );
      }
      case "run":
        await ask({ command: `printf %s ${mark} > ${path}` });
        break;
      case "patch":
        await ask({ patch: patchFor({ verb: "write", path, content }, this.bench.read) });
        break;
      default:
        await ask({ path, content });
    }
    return holds(this.bench.read(path), mark);
  }

  private wholeNote(): (typeof NOTES)[number] | undefined {
    return NOTES.find(({ path, text }) => this.bench.read(path) === text);
  }

  private async readNote(): Promise<(typeof NOTES)[number] | undefined> {
    const note = this.wholeNote();
    const reading = `${this.bench.sessions} ${note?.path}`;
    if (note && reading !== this.lastRead) await this.play({ verb: "read", path: note.path });
    this.lastRead = reading;
    return note;
  }

  private async ask(
    tool: ToolSpec,
    rule: ToolRule,
    values: Partial<Record<Role, string>>,
  ): Promise<string> {
    const call = ifPlayable(() => callOf(tool, rule, values, this.bench.workspace));
    this.last = call && (await this.bench.call(call));
    return this.last?.text ?? "";
  }

  /** The result of an action, worded as a script would word it with what is known so far. */
  private async play(action: ScriptAction, ownToolOnly = false): Promise<string | undefined> {
    const { bench } = this;
    const { tools } = this.lab.driver({ tools: this.findings() });
    const call = ifPlayable(() =>
      tools.encoder(bench.workspace, bench.read)(action, bench.offered),
    );
    if (!call || (ownToolOnly && !tools.kindsOf(call.name).includes(action.verb))) return undefined;
    return (await bench.call(call)).result || undefined;
  }

  private async failures(): Promise<Samples> {
    const samples: Samples = { exits: [], refusals: [], successes: this.successes };
    if (this.lab.said.failure?.tool !== undefined || !(await this.bench.open())) return samples;
    for (const { path, code } of EXITS) {
      const text = await this.play({ verb: "run", command: `sh ${path}` });
      if (text !== undefined) (code === 0 ? samples.successes : samples.exits).push(text);
    }
    const note = await this.readNote();
    if (!note) return samples;
    const pairs: [ScriptAction & { path: string }, ScriptAction][] = [
      [
        { verb: "read", path: "absent.txt" },
        { verb: "read", path: note.path },
      ],
      [
        { verb: "edit", path: note.path, old: "absent", new: "other" },
        { verb: "edit", path: note.path, old: note.key, new: "other" },
      ],
    ];
    for (const [failing, working] of pairs) {
      const text = await this.play(failing, true);
      const control = await this.play(working, true);
      if (text === undefined || control === undefined) continue;
      samples.refusals.push({ text, path: failing.path });
      samples.successes.push(control);
    }
    return samples;
  }

  /** An agent that asks again after a plain answer may want a call that ends the turn. */
  private async ending(unknown: readonly ToolSpec[]): Promise<Calibration["endTurn"]> {
    if (unknown.length === 0 || (await this.bench.call()).fate !== "answered") return undefined;
    const size = ({ name, parameters = {} }: ToolSpec): number =>
      this.shunned.has(name) ? -1 : slotsOf(parameters).length;
    for (const { name, parameters = {} } of [...unknown].sort((a, b) => size(a) - size(b))) {
      const words = slotsOf(parameters).find(
        ({ schema }) => typeOf(schema) === "string" && !schema.enum,
      );
      const { args } = fitted(parameters, new Map(words && [[words.place, "{reply}"]]));
      const { fate } = await this.bench.call({ name, arguments: JSON.stringify(args) });
      if (fate === "ended") return { tool: name, arguments: args };
    }
    return undefined;
  }

  /**
   * A known name that did not do its work keeps its meaning, unless another tool does that work. It may be a tool with a
   * bug, which the drills must meet.
   */
  private findings(): NonNullable<Calibration["tools"]> {
    const kinds = [...this.seen.values()].flat().map(({ kind }) => kind);
    return Object.fromEntries(
      this.bench.offered.flatMap(({ name }): [string, ToolRule | ToolRule[]][] => {
        const [known] = rulesOf(KNOWN_TOOLS, name);
        const [first, ...rest] = this.seen.get(name) ?? [];
        if (first && rest.length > 0) return [[name, [first, ...rest]]];
        if (first) return first === known ? [] : [[name, first]];
        const isSaid = this.isSaid(name);
        return known && !isSaid && kinds.includes(known.kind) ? [[name, { kind: "other" }]] : [];
      }),
    );
  }
}

/** A tool does two things by a choice among its arguments, or as an editor that also writes. It has one path for both. */
function canShare(seen: ToolRule, guess: ToolRule): boolean {
  const isEditor = [seen, guess].every(({ kind }) => kind === "write" || kind === "edit");
  const hasSamePath =
    seen.path === undefined || guess.path === undefined || seen.path === guess.path;
  return hasSamePath && (isEditor || guess.arguments !== undefined);
}

export async function findTools(lab: Lab): Promise<Calibration> {
  // Only an agent file has `tools`. A built-in agent's are the known ones.
  if (lab.said.tools === undefined) return {};
  const bench = new Bench(lab, FILES);
  try {
    if (!(await bench.open())) return {};
    return await new Inquiry(lab, bench).run();
  } finally {
    await bench.close();
  }
}
