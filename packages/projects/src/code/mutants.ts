import { sha256 } from "@dhelix-e2e/base";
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

export type Change = Pick<Mutant, "offset" | "from" | "to">;

/** One change for each match of a pattern. */
export function replacing(
  code: string,
  pattern: RegExp,
  change: (from: string) => string,
): Change[] {
  const matches = [...code.matchAll(pattern)];
  return matches.map(({ 0: from, index }) => ({ offset: index, from, to: change(from) }));
}

export const mutantsOf = ({ path, text }: Code, changes: readonly Change[]): Mutant[] =>
  changes.map((change) => ({ path, line: lineAt(text, change.offset), ...change }));

/** Faults in what the code decides. */
export function possibleMutants(file: Code): Mutant[] {
  const code = behaviourIn(file);
  const swaps = replacing(code, SWAPPABLE, (from) => SWAPS[from] ?? from);
  const negations = [...code.matchAll(/(?<=\bif ?)\(/g)].flatMap(({ index }) => {
    const end = closingBracket(code, index);
    // A condition with an operator has faults of its own, and one that binds a name would not compile when negated.
    if (end === undefined || /[=<>&|]|instanceof|\b(is|case)\b/.test(code.slice(index, end))) {
      return [];
    }
    const from = file.text.slice(index, end + 1);
    return [{ offset: index, from, to: `(!${from})` }];
  });
  return mutantsOf(file, [...swaps, ...negations]);
}

/** The same seed and sources give the same faults. */
export function pickMutants(mutants: readonly Mutant[], count: number, seed: number): Mutant[] {
  return mutants
    .map((mutant) => ({ mutant, lot: sha256(`${seed} ${mutant.path} ${mutant.offset}`) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .slice(0, count)
    .map(({ mutant }) => mutant);
}

export function plant(text: string, { offset, from, to }: Mutant): string {
  return text.slice(0, offset) + to + text.slice(offset + from.length);
}
