/** Enough of the shell's grammar to tell which programs a line runs, and where their output goes. It never throws. */

export interface Redirect {
  /** With its descriptor, as in `2>`. */
  operator: string;
  /** A file or, for `<<` and `<<<`, the text itself. */
  target: string;
}

export interface ShellCommand {
  words: string[];
  redirects: Redirect[];
  /** The commands inside `( )`, `{ }`, `if` or a loop. */
  group?: { kind: "subshell" | "braces" | "conditional"; body: ShellCommand[] };
  /** What joins it to the next command. */
  joiner: "&&" | "||" | "|" | "&" | ";";
}

/** Stands in a word for whatever a variable or a command substitution would put there. */
export const UNKNOWN = "\0";

const MAX_DEPTH = 32;
const BLANK = /(?:[ \t]|\\\n)*(?:#.*)?/y;
const REDIRECT = /&>>?|\d?(?:<<<|<<-?|>>|>&|<&|>\||[<>](?!\())/y;
const JOINER = /&&|\|\||\|&?|;+|&|\n/y;
const PLAIN = /[^\s;&|<>()'"\\$`]+/y;
const VARIABLE = /\$(?:\w+|[@*#?$!-])/y;
const GROUP_ENDS: Record<string, string> = {
  "{": "}",
  if: "fi",
  for: "done",
  while: "done",
  until: "done",
  case: "esac",
};
const FILLERS = new Set(["then", "else", "elif", "do"]);

class Parser {
  private at = 0;
  private heredocs: Redirect[] = [];

  constructor(private readonly text: string) {}

  list(end: string | undefined, depth: number): ShellCommand[] {
    const commands: ShellCommand[] = [];
    let current: ShellCommand | undefined;
    const open = (): ShellCommand => {
      current ??= { words: [], redirects: [], joiner: ";" };
      if (commands.at(-1) !== current) commands.push(current);
      return current;
    };
    while (this.take(BLANK) !== undefined && this.at < this.text.length && depth < MAX_DEPTH) {
      const operator = this.take(REDIRECT);
      const joiner = operator === undefined ? this.take(JOINER) : undefined;
      if (operator !== undefined) open().redirects.push(this.redirect(operator));
      else if (joiner !== undefined) {
        if (current && /^[&|]/.test(joiner)) current.joiner = joiner.replace("|&", "|") as ShellCommand["joiner"];
        if (joiner === "\n") this.readHeredocs();
        current = undefined;
      } else if (this.take(/\)/y)) {
        if (end === ")") break;
      } else if (this.take(/\(/y)) {
        // After a word, a bracket defines a function or an array, and runs nothing.
        const body = this.list(")", depth + 1);
        if (!current) open().group = { kind: "subshell", body };
      } else {
        const word = this.word();
        if (!current && word === end) break;
        if (!current && Object.hasOwn(GROUP_ENDS, word)) {
          const body = this.list(GROUP_ENDS[word], depth + 1);
          open().group = { kind: word === "{" ? "braces" : "conditional", body };
        } else if (word === "{" && current?.words.length === 1) this.list("}", depth + 1);
        else if (current || !FILLERS.has(word)) open().words.push(word);
      }
    }
    return commands;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const [match] = pattern.exec(this.text) ?? [];
    this.at += match?.length ?? 0;
    return match;
  }

  private redirect(operator: string): Redirect {
    this.take(/[ \t]*/y);
    const redirect = { operator, target: this.word() };
    if (/^\d?<<-?$/.test(operator)) this.heredocs.push(redirect);
    return redirect;
  }

  private readHeredocs(): void {
    for (const heredoc of this.heredocs.splice(0)) {
      const lines: string[] = [];
      while (this.at < this.text.length) {
        const line = this.take(/[^\n]*\n?/y)?.replace(/\n$/, "") ?? "";
        if ((heredoc.operator.endsWith("-") ? line.replace(/^\t+/, "") : line) === heredoc.target) break;
        lines.push(line);
      }
      heredoc.target = lines.join("\n");
    }
  }

  private word(): string {
    const start = this.at;
    let word = "";
    for (let part = this.part(); part !== undefined; part = this.part()) word += part;
    if (this.at === start && !/[\n;&|<>()]/.test(this.text[this.at] ?? "")) this.at++;
    return word;
  }

  private part(): string | undefined {
    const literal =
      this.take(PLAIN) ??
      this.take(/\\[\s\S]?/y)
        ?.slice(1)
        .replace("\n", "");
    if (literal !== undefined) return literal;
    const single = this.take(/'[^']*'?/y);
    if (single !== undefined) return single.slice(1).replace(/'$/, "");
    return this.take(/"/y) ? this.doubleQuoted() : this.expansion();
  }

  private doubleQuoted(): string {
    let content = "";
    while (this.at < this.text.length && !this.take(/"/y)) {
      content += this.take(/\\["\\$`]/y)?.slice(1) ?? this.take(/[^"\\$`]+|\\/y) ?? this.expansion();
    }
    return content;
  }

  private expansion(): string | undefined {
    if (this.take(VARIABLE) ?? this.take(/`[^`]*`?|\$\{[^}]*\}?/y)) return UNKNOWN;
    if (!this.take(/[$<>]\(/y)) return this.take(/\$/y);
    for (let open = 1; open > 0 && this.at < this.text.length; this.at++) {
      if (this.text[this.at] === "(") open++;
      if (this.text[this.at] === ")") open--;
    }
    return UNKNOWN;
  }
}

export function parseShell(line: string): ShellCommand[] {
  return new Parser(line).list(undefined, 0);
}
