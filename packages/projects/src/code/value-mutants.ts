/** Faults in what code computes, beside those of mutants.ts, which are in what it decides. */
import type { Node } from "@babel/types";
import { type Code, lineAt, type Place } from "@dhelix-e2e/core/checks";
import { behaviourIn, type Mutant } from "./mutants.ts";

type Change = Pick<Mutant, "offset" | "from" | "to">;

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
  const isSource = (outer: Node | undefined): boolean => outer !== undefined && "source" in outer;
  if (node.type === "ThrowStatement") return [{ offset, from, to: ";" }];
  if (isInThrow(place)) return [];
  if (node.type === "ExpressionStatement") return [{ offset, from, to: ";" }];
  if (node.type === "StringLiteral" && !isSource(parent?.node)) {
    return [{ offset, from, to: JSON.stringify(`${node.value}x`) }];
  }
  if (node.type === "UnaryExpression" && "-!".includes(node.operator)) {
    return [{ offset, from, to: from.slice(1) }];
  }
  return [];
}

export function valueMutants(file: Code): Mutant[] {
  const { path, text, places = [] } = file;
  const code = behaviourIn(file);
  const lineOf = (offset: number): string => code.split("\n")[lineAt(code, offset) - 1] ?? "";
  const operators = [...code.matchAll(OPERATOR)]
    .filter(({ 0: from, index }) => !(from.startsWith("+") && BESIDE_TEXT.test(lineOf(index))))
    .map(({ 0: from, index }) => ({ offset: index, from, to: OPERATORS[from] ?? from }));
  const numbers = [...code.matchAll(WHOLE_NUMBER)].map(({ 0: from, index }) => ({
    offset: index,
    from,
    to: `${Number(from) + 1}`,
  }));
  const changes = [
    ...operators,
    ...numbers,
    ...places.flatMap((place) => scriptChanges(place, text)),
  ];
  return changes.map((change) => ({ path, line: lineAt(text, change.offset), ...change }));
}
