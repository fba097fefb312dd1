import stripJsonComments from "strip-json-comments";
import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Pair,
  Parser,
  visit,
} from "yaml";
import { InputError, messageOf } from "../errors.ts";

const MAX_NESTING = 64;
const MAX_TOKENS = 300_000;
const FREE_TEXT_KEYS = new Set(["prompt", "say", "substring"]);

const QUOTE_IT =
  "Check the indentation. Put text that holds `: ` or starts with a symbol in quotes, or under `|`.";
const USE_PLAIN_SPACES =
  "YAML takes a no-break space (U+00A0) for text. Lay the line out with plain spaces.";
const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Double the backslash, or use single quotes in YAML.",
  MISSING_CHAR: "Look for a missing comma, colon, quote or bracket there or just before.",
};

function syntaxFix(code: string, line: string): string {
  if (line.includes("\u00a0")) return USE_PLAIN_SPACES;
  if (line.startsWith("```")) return "Delete the lines of the code fence.";
  return SYNTAX_FIXES[code] ?? QUOTE_IT;
}

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/** What YAML would drop of a field that follows the `seen` ones. */
function lossIn(
  { key, value }: Pair,
  seen: Set<string>,
): { problem: string; fix: string } | undefined {
  const name = String(key);
  if (seen.has(name) && !name.includes("<<")) {
    const fix = "Remove one, or start a new list item with `- `.";
    return { problem: `"${name}" is given twice`, fix };
  }
  if (isScalar(key) && key.type === "PLAIN" && /^-?\u00a0|\u00a0$/.test(name)) {
    return { problem: `the field "${name}" has a no-break space`, fix: USE_PLAIN_SPACES };
  }
  if (!isScalar(value) || value.type !== "PLAIN") return undefined;
  if (value.tag === "!") {
    const fix = "Put the whole text in quotes.";
    return { problem: `YAML drops the "!" that starts ${name}`, fix };
  }
  if (!FREE_TEXT_KEYS.has(name) || !/^[^\s#]/.test(value.comment ?? "")) return undefined;
  const fix = "Put the whole text in quotes, or a space after the #.";
  return { problem: `YAML drops "#${value.comment}" from ${name}, as a comment`, fix };
}

/** A parsed YAML or JSON text that can still say where each value stood, and how it was spelt. */
export class YamlText {
  readonly data: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  /** `firstLine` is for a text that is part of a file. Throws InputError. */
  constructor(
    text: string,
    private readonly path: string,
    private readonly firstLine = 1,
  ) {
    const plain = /\.json[cl]?$/i.test(path) ? stripJsonComments(text) : text;
    const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
    const documents = [...composer.compose(this.tokensOf(plain), true, plain.length)];
    const [document, second] = documents.filter(
      ({ contents }, at) => at === 0 || !isScalar(contents) || contents.value !== null,
    );
    if (plain.includes("\0")) {
      throw this.mistake(plain.indexOf("\0"), "a zero byte is not text", "Save it as UTF-8.");
    }
    if (!document) throw new InputError(`${path} is empty.`);
    if (second) {
      const fix = "Keep one in each file.";
      throw this.mistake(second.range[0], "a second document starts here", fix);
    }
    const [syntax] = document.errors;
    if (syntax) {
      const [offset] = syntax.pos;
      const line = plain.split("\n")[this.lines.linePos(offset).line - 1] ?? "";
      throw this.mistake(offset, syntax.message, syntaxFix(syntax.code, line));
    }
    this.document = document;
    this.refuseSilentLosses();
    try {
      this.data = document.toJS();
      // An alias inside its own anchor makes a cycle, which this refuses.
      JSON.stringify(this.data);
    } catch (error) {
      throw new InputError(
        `${path}: ${messageOf(error).split("\n")[0]}`,
        "Use fewer aliases, and none inside its own anchor.",
      );
    }
  }

  /** `file:line` of the value at `path`, or of the nearest one above it. */
  locate(path: readonly PropertyKey[]): string {
    return this.at(this.follow(path).offset);
  }

  /** How an unquoted value was written, such as `2.10` or `007`. */
  spelling(path: readonly PropertyKey[]): string | undefined {
    const { node } = this.follow(path);
    return isScalar(node) ? node.source : undefined;
  }

  private follow(path: readonly PropertyKey[]): { node: unknown; offset: number } {
    let node: unknown = this.document.contents;
    let offset = startOf(node) ?? 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => String(item.key) === String(key))
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      offset = startOf(pair?.key ?? node) ?? offset;
      if (isAlias(node)) node = node.resolve(this.document);
    }
    return { node, offset };
  }

  private at(offset: number): string {
    return `${this.path}:${this.lines.linePos(offset).line + this.firstLine - 1}`;
  }

  private mistake(offset: number, problem: string, fix: string): InputError {
    return new InputError(`${this.at(offset)}: ${problem}`, fix);
  }

  /** Limits are applied while parsing, since a text far past them would take long or overflow the stack. */
  private tokensOf(text: string): CST.Token[] {
    const parser = new Parser(this.lines.addNewLine);
    const tokens: CST.Token[] = [];
    let count = 0;
    this.lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      tokens.push(...parser.next(lexeme));
      if (parser.stack.length > MAX_NESTING) {
        const problem = `nesting is over the limit of ${MAX_NESTING} levels`;
        throw this.mistake(parser.offset, problem, "Flatten it, or close the open brackets.");
      }
      if (++count > MAX_TOKENS) {
        const problem = `the file is over the limit of ${MAX_TOKENS} YAML tokens`;
        throw this.mistake(parser.offset, problem, "Split it up.");
      }
    }
    return [...tokens, ...parser.end()];
  }

  /** Valid YAML that would drop part of what its writer meant. */
  private refuseSilentLosses(): void {
    visit(this.document, {
      Alias: (_, alias) => {
        if (alias.resolve(this.document)) return;
        const fix = "Put a value that starts with * in quotes.";
        throw this.mistake(startOf(alias) ?? 0, `*${alias.source} names no anchor`, fix);
      },
      Map: (_, map) => {
        const seen = new Set<string>();
        for (const pair of map.items) {
          const loss = lossIn(pair, seen);
          if (loss) throw this.mistake(startOf(pair.key) ?? 0, loss.problem, loss.fix);
          seen.add(String(pair.key));
        }
      },
    });
  }
}
