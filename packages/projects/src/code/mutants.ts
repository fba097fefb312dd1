import { createHash } from "node:crypto";
import { blank, type Code, closingBracket, lineAt } from "@dhelix-e2e/core/checks";

/** A small change that alters behaviour and still compiles. */
export interface Mutant {
  path: string;
  line: number;
  offset: number;
  from: string;
  to: string;
}

const SWAPS: Record<string, string> = {
  "===": "!==",
  "!==": "===",
  "==": "!=",
  "!=": "==",
  "&&": "||",
  "||": "&&",
  "<": ">=",
  ">": "<=",
  "<=": ">",
  ">=": "<",
  true: "false",
  false: "true",
};

/** Operators count only between spaces. Takes `a < b` and `return true`; leaves `List<A>` and `<p>`. */
const SWAPPABLE =
  /(?<=\S )(?:[=!]==?|&&|\|\||[<>]=?)(?= )|(?<=(?:return|[^=!]=|[(,]) ?)(?:true|false)\b/g;

/** Leaves out what is no behaviour of the program: a Vue file's markup, and annotations. */
export function behaviourIn({ path, codeOnly }: Code): string {
  const script = path.endsWith(".vue")
    ? codeOnly.replace(/(?:^|<\/script>)[\s\S]*?(?:<script\b[^>]*>|$)/g, blank)
    : codeOnly;
  return script.replace(/@[\w.]+\([^)]*\)/g, blank);
}

export function possibleMutants(file: Code): Mutant[] {
  const { path, text } = file;
  const code = behaviourIn(file);
  const swaps = [...code.matchAll(SWAPPABLE)].map(({ 0: from, index }) => ({
    offset: index,
    from,
    to: SWAPS[from] ?? from,
  }));
  const negations = [...code.matchAll(/(?<=\bif ?)\(/g)].flatMap(({ index }) => {
    const end = closingBracket(code, index);
    // A condition with an operator has faults of its own, and one that binds a name would not compile when negated.
    if (end === undefined || /[=<>&|]|instanceof|\b(is|case)\b/.test(code.slice(index, end))) {
      return [];
    }
    const from = text.slice(index, end + 1);
    return [{ offset: index, from, to: `(!${from})` }];
  });
  return [...swaps, ...negations].map((mutant) => ({
    path,
    line: lineAt(text, mutant.offset),
    ...mutant,
  }));
}

/** The same seed and sources give the same faults. */
export function pickMutants(mutants: readonly Mutant[], count: number, seed: number): Mutant[] {
  const lot = ({ path, offset }: Mutant): string =>
    createHash("sha256").update(`${seed} ${path} ${offset}`).digest("hex");
  return mutants
    .map((mutant) => ({ mutant, lot: lot(mutant) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .slice(0, count)
    .map(({ mutant }) => mutant);
}

export function plant(text: string, { offset, from, to }: Mutant): string {
  return text.slice(0, offset) + to + text.slice(offset + from.length);
}
