import { createHash } from "node:crypto";
import { blank, closingBracket, codeOnly, lineAt } from "./mask.ts";

/** A small change that alters behaviour and still compiles. */
export interface Fault {
  path: string;
  line: number;
  offset: number;
  from: string;
  to: string;
}

const SWAPS: Record<string, string> = {
  ...{ "===": "!==", "!==": "===", "==": "!=", "!=": "==", "&&": "||", "||": "&&" },
  ...{ "<": ">=", ">": "<=", "<=": ">", ">=": "<", true: "false", false: "true" },
};

/** Operators count only between spaces, which tells them from generics and tags. */
const SWAPPABLE = /(?<=\S )(?:[=!]==?|&&|\|\||[<>]=?)(?= )|(?<=(?:return|[^=!]=|[(,]) ?)(?:true|false)\b/g;

/** Leaves out what is no behaviour of the program: a Vue file's markup, and annotations. */
function behaviourIn(path: string, text: string): string {
  const script = path.endsWith(".vue") ? text.replace(/(?:^|<\/script>)[\s\S]*?(?:<script\b[^>]*>|$)/g, blank) : text;
  return codeOnly(path, script).replace(/@[\w.]+\([^)]*\)/g, blank);
}

export function possibleFaults(path: string, text: string): Fault[] {
  const code = behaviourIn(path, text);
  const swaps = [...code.matchAll(SWAPPABLE)].map(({ 0: from, index }) => ({
    offset: index,
    from,
    to: SWAPS[from] ?? from,
  }));
  const negations = [...code.matchAll(/(?<=\bif ?)\(/g)].flatMap(({ index }) => {
    const end = closingBracket(code, index);
    // A condition with an operator has faults of its own, and one that binds a name would not compile when negated.
    if (end === undefined || /[=<>&|]|instanceof|\b(is|case)\b/.test(code.slice(index, end))) return [];
    const from = text.slice(index, end + 1);
    return [{ offset: index, from, to: `(!${from})` }];
  });
  return [...swaps, ...negations].map((fault) => ({ path, line: lineAt(text, fault.offset), ...fault }));
}

/** The same seed and sources give the same faults. */
export function pickFaults(faults: readonly Fault[], count: number, seed: number): Fault[] {
  const lot = ({ path, offset }: Fault): string =>
    createHash("sha256").update(`${seed} ${path} ${offset}`).digest("hex");
  return faults
    .map((fault) => ({ fault, lot: lot(fault) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .slice(0, count)
    .map(({ fault }) => fault);
}

export function plant(text: string, { offset, from, to }: Fault): string {
  return text.slice(0, offset) + to + text.slice(offset + from.length);
}
