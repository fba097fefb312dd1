/** Style rules for JavaScript and TypeScript, judged on the syntax tree. */

import type { Node } from "@babel/types";
import { type Code, lineAt, type Place, placesIn } from "@dhelix-e2e/core/checks";

export const CODE_RULES = ["camel_case", "jsdoc", "prefer_const", "no_console_log"] as const;
export type CodeRule = (typeof CODE_RULES)[number];

export interface Violation {
  rule: CodeRule;
  line: number;
  found: string;
}

/** Takes `userName` and `_cache`; leaves `user_name` and `UserName`. */
const CAMEL_CASE = /^[_$]*(\p{Ll}[\p{L}\p{N}]*)?$/u;
/** Takes `MAX_SIZE`; leaves `Max_Size`. */
const CONSTANT_CASE = /^[A-Z][A-Z0-9]*(_[A-Z0-9]+)*$/;
const FUNCTIONS =
  /^(FunctionDeclaration|(Arrow)?FunctionExpression|ObjectMethod|Class(Private)?Method)$/;
const NAMING_PARENTS =
  /^(VariableDeclarator|AssignmentExpression|ExportDefaultDeclaration|Class(Private)?Property)$/;
const WRAPPERS =
  /^(Variable(Declarator|Declaration)|AssignmentExpression|ExpressionStatement|Export\w+Declaration|\w+Property)$/;

/** The names that a declaration, parameter or assignment target binds. */
export function boundNames(node: Node | null | undefined): string[] {
  if (node?.type === "Identifier") return [node.name];
  if (node?.type === "ObjectPattern") return node.properties.flatMap(boundNames);
  if (node?.type === "ObjectProperty") return boundNames(node.value);
  if (node?.type === "ArrayPattern") return node.elements.flatMap(boundNames);
  if (node?.type === "AssignmentPattern") return boundNames(node.left);
  if (node?.type === "TSParameterProperty") return boundNames(node.parameter);
  return node?.type === "RestElement" ? boundNames(node.argument) : [];
}

const isFunction = (node: Node | null | undefined): boolean => FUNCTIONS.test(node?.type ?? "");

function ownName(node: Node): string[] {
  if ("key" in node) return "computed" in node && node.computed ? [] : boundNames(node.key);
  return "id" in node ? boundNames(node.id) : [];
}

function badNames({ node, parent }: Place): string[] {
  let names: string[] = [];
  if (isFunction(node) && "params" in node) {
    names = [...ownName(node), ...[node.params].flat().flatMap((one) => boundNames(one as Node))];
  }
  if (node.type === "CatchClause") names = boundNames(node.param);
  const isProperty = node.type === "ObjectProperty" || node.type === "ClassProperty";
  if (isProperty && isFunction(node.value)) names = ownName(node);
  if (node.type === "VariableDeclarator") {
    const isConst = parent?.node.type === "VariableDeclaration" && parent.node.kind === "const";
    const isRequired =
      node.init?.type === "CallExpression" && boundNames(node.init.callee)[0] === "require";
    if (isRequired || node.init?.type === "ClassExpression") return [];
    names = boundNames(node.id).filter(
      (name) => !(isConst && !isFunction(node.init) && CONSTANT_CASE.test(name)),
    );
  }
  return names.filter((name) => !CAMEL_CASE.test(name)).map((name) => `the name ${name}`);
}

/** A callback that is written in place has no name to document. */
function undocumented(place: Place): string[] {
  const { node, parent } = place;
  if (!isFunction(node)) return [];
  const isNamed =
    NAMING_PARENTS.test(parent?.node.type ?? "") || parent?.node.type === "ObjectProperty";
  if (node.type.endsWith("Expression") && !isNamed) return [];
  for (
    let at: Place | undefined = place;
    at === place || WRAPPERS.test(at?.node.type ?? "");
    at = at?.parent
  ) {
    const docs = at?.node.leadingComments?.filter(
      ({ type, value }) => type === "CommentBlock" && value.startsWith("*"),
    );
    if (
      docs?.some(
        ({ value }) => /\p{L}/u.test(value) && !/@(file|module|license|typedef)/.test(value),
      )
    ) {
      return [];
    }
  }
  const [name = "a function"] = [...ownName(node), ...(parent ? ownName(parent.node) : [])];
  return [`${name} with no JSDoc`];
}

function assignedNames({ node }: Place): string[] {
  if (node.type === "UpdateExpression") return boundNames(node.argument);
  return /^(AssignmentExpression|For(In|Of)Statement)$/.test(node.type) && "left" in node
    ? boundNames(node.left)
    : [];
}

/** Where a block or a loop may declare names. */
function declarationsOf(node: Node): (Node | null | undefined)[] {
  if (node.type === "BlockStatement") return node.body;
  if (node.type === "ForStatement") return [node.init];
  return "left" in node ? [node.left] : [];
}

function declaredBy(node: Node): string[] {
  if (isFunction(node) && "params" in node) {
    return [node.params].flat().flatMap((one) => boundNames(one as Node));
  }
  return declarationsOf(node).flatMap((one) =>
    one?.type === "VariableDeclaration" ? one.declarations.flatMap(({ id }) => boundNames(id)) : [],
  );
}

/** Whether a scope between a place and the root of its search declares the name anew. */
function isShadowed(name: string, place: Place): boolean {
  for (let at = place; at.parent; at = at.parent) {
    if (declaredBy(at.node).includes(name)) return true;
  }
  return false;
}

function needlessVariables({ node, parent }: Place): string[] {
  if (node.type !== "VariableDeclaration" || (node.kind !== "let" && node.kind !== "var")) {
    return [];
  }
  const names = node.declarations.flatMap(({ id }) => boundNames(id));
  if (node.kind === "var") return [`var ${names.join(", ")}`];
  const scope = parent?.node.type === "ExportNamedDeclaration" ? parent.parent : parent;
  const assigned = new Set(
    placesIn(scope?.node ?? node).flatMap((place) =>
      assignedNames(place).filter((name) => !isShadowed(name, place)),
    ),
  );
  // Neither a loop's head nor a pattern can be split into a const and a let.
  const isLoopHead = parent?.node.type === "ForStatement";
  const groups = isLoopHead ? [names] : node.declarations.map(({ id }) => boundNames(id));
  const needless = groups.filter((group) => !group.some((name) => assigned.has(name))).flat();
  return needless.length === 0 ? [] : [`let ${needless.join(", ")}, which is never reassigned`];
}

/** The name of a variable, or the last one in `a.b` or `a["b"]`. */
export function memberName(node: Node): string | undefined {
  if (node.type !== "MemberExpression" && node.type !== "OptionalMemberExpression") {
    return boundNames(node)[0];
  }
  if (node.property.type === "StringLiteral") return node.property.value;
  return node.computed ? undefined : boundNames(node.property)[0];
}

function consoleLogs({ node }: Place): string[] {
  if (node.type === "VariableDeclarator" && node.init && node.id.type === "ObjectPattern") {
    return memberName(node.init) === "console" &&
      node.id.properties.flatMap(ownName).includes("log")
      ? ["console.log"]
      : [];
  }
  return "object" in node && memberName(node) === "log" && memberName(node.object) === "console"
    ? ["console.log"]
    : [];
}

const FINDERS: Record<CodeRule, (place: Place) => string[]> = {
  camel_case: badNames,
  jsdoc: undocumented,
  prefer_const: needlessVariables,
  no_console_log: consoleLogs,
};

export function reviewCode(
  { text, places = [] }: Code,
  rules: readonly CodeRule[],
): { functions: number; violations: Violation[] } {
  const violations = rules.flatMap((rule) =>
    places.flatMap((place) =>
      FINDERS[rule](place).map((found) => ({
        rule,
        line: lineAt(text, place.node.start ?? 0),
        found,
      })),
    ),
  );
  return {
    functions: places.filter(({ node }) => isFunction(node)).length,
    violations: violations.sort((a, b) => a.line - b.line),
  };
}
