import { type Code, lineAt, type Place } from "@dhelix-e2e/core/checks";
import { behaviourIn, type Change, type Mutant, mutantsOf, replacing } from "./mutants.ts";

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
