import { sha256 } from "@dhelix-e2e/base";
import { blank, type Code, closingBracket, lineAt, type Place } from "@dhelix-e2e/core/checks";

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
function behaviourIn({ path, codeOnly }: Code): string {
  const script = path.endsWith(".vue")
    ? codeOnly.replace(/(?:^|<\/script>)[\s\S]*?(?:<script\b[^>]*>|$)/g, blank)
    : codeOnly;
  return script.replace(/@[\w.]+\([^)]*\)/g, blank);
}

type Change = Pick<Mutant, "offset" | "from" | "to">;

/** One change for each match of a pattern. */
function replacing(code: string, pattern: RegExp, change: (from: string) => string): Change[] {
  const matches = [...code.matchAll(pattern)];
  return matches.map(({ 0: from, index }) => ({ offset: index, from, to: change(from) }));
}

const mutantsOf = ({ path, text }: Code, changes: readonly Change[]): Mutant[] =>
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

const OPERATORS: Record<string, string> = {
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
  "**": "*",
  "+=": "-=",
  "-=": "+=",
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
};

/** Takes the operators of `a * b` and `a <= b`; leaves `List<A>` and `-1`. */
const OPERATOR = /(?<=[\w)\]] )(?:\*\*|[-+<>]=?|[*/%])(?= )/g;
/** Takes 12; leaves the digits of `base64`, `1.5` and `10L`. */
const WHOLE_NUMBER = /(?<![\w.])(?:0|[1-9]\d*)(?![\w]|\.\d)/g;
/** Takes the `+` of `"a" + b`, for which no other operator compiles. */
const BESIDE_TEXT = /["'`]/;

function isInThrow(place: Place | undefined): boolean {
  return place !== undefined && (place.node.type === "ThrowStatement" || isInThrow(place.parent));
}

/** The wording of an error is seldom demanded, so it is left alone. */
function scriptChanges(place: Place, text: string): Change[] {
  const { node, parent } = place;
  const offset = node.start ?? 0;
  const from = text.slice(offset, node.end ?? 0);
  if (node.type === "ThrowStatement") return [{ offset, from, to: ";" }];
  if (isInThrow(place)) return [];
  if (node.type === "ExpressionStatement") return [{ offset, from, to: ";" }];
  if (node.type === "StringLiteral" && !(parent && "source" in parent.node)) {
    return [{ offset, from, to: JSON.stringify(`${node.value}x`) }];
  }
  if (node.type === "UnaryExpression" && "-!".includes(node.operator)) {
    return [{ offset, from, to: from.slice(1) }];
  }
  return [];
}

/** Faults in what the code computes. */
export function valueMutants(file: Code): Mutant[] {
  const code = behaviourIn(file);
  const joinsText = ({ from, offset }: Change): boolean =>
    from.startsWith("+") && BESIDE_TEXT.test(code.split("\n")[lineAt(code, offset) - 1] ?? "");
  const operators = replacing(code, OPERATOR, (from) => OPERATORS[from] ?? from);
  return mutantsOf(file, [
    ...operators.filter((change) => !joinsText(change)),
    ...replacing(code, WHOLE_NUMBER, (from) => `${Number(from) + 1}`),
    ...(file.places ?? []).flatMap((place) => scriptChanges(place, file.text)),
  ]);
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
