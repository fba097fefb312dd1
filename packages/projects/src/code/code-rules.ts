/** Style rules for JavaScript and TypeScript, judged on the syntax tree. */

import type { Comment, Node } from "@babel/types";
import { type Code, lineAt, type Place, placesIn } from "@dhelix-e2e/core/checks";

export const CODE_RULES = ["camel_case", "jsdoc", "prefer_const", "no_console_log"] as const;
export type CodeRule = (typeof CODE_RULES)[number];

export interface Violation {
  rule: CodeRule;
  path: string;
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
  /^(VariableDeclarator|AssignmentExpression|ExportDefaultDeclaration|(Object|Class|ClassPrivate)Property)$/;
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

export const declaredNames = (node: Node | null | undefined): string[] =>
  node?.type === "VariableDeclaration" ? node.declarations.flatMap(({ id }) => boundNames(id)) : [];

const parameterNames = (node: Node): string[] =>
  "params" in node ? [node.params].flat().flatMap((one) => boundNames(one as Node)) : [];

function ownName(node: Node): string[] {
  if ("key" in node) return "computed" in node && node.computed ? [] : boundNames(node.key);
  return "id" in node ? boundNames(node.id) : [];
}

function badNames({ node, parent }: Place): string[] {
  let names: string[] = [];
  if (isFunction(node)) names = [...ownName(node), ...parameterNames(node)];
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

const isJsDoc = ({ type, value }: Comment): boolean =>
  type === "CommentBlock" &&
  /^\*.*\p{L}/su.test(value) &&
  !/@(file|module|license|typedef)/.test(value);

/** The comment may stand before the declaration, assignment or export that holds the function. */
function isDocumented({ node, parent }: Place): boolean {
  if (node.leadingComments?.some(isJsDoc)) return true;
  return parent !== undefined && WRAPPERS.test(parent.node.type) && isDocumented(parent);
}

/** A callback that is written in place has no name to document. */
function undocumented(place: Place): string[] {
  const { node, parent } = place;
  const isCallback =
    node.type.endsWith("Expression") && !NAMING_PARENTS.test(parent?.node.type ?? "");
  if (!isFunction(node) || isCallback || isDocumented(place)) return [];
  const [name = "a function"] = [...ownName(node), ...(parent ? ownName(parent.node) : [])];
  return [`${name} with no JSDoc`];
}

function assignedNames({ node }: Place): string[] {
  if (node.type === "UpdateExpression") return boundNames(node.argument);
  const assigns = /^(AssignmentExpression|For(In|Of)Statement)$/.test(node.type);
  return assigns && "left" in node ? boundNames(node.left) : [];
}

/** The names that a function, a block or a loop declares. */
function declaredBy(node: Node): string[] {
  if (isFunction(node)) return parameterNames(node);
  if (node.type === "BlockStatement") return node.body.flatMap(declaredNames);
  if (node.type === "ForStatement") return declaredNames(node.init);
  return "left" in node ? declaredNames(node.left) : [];
}

/** Whether a scope between a place and the root of its search declares the name anew. */
function isShadowed(name: string, { node, parent }: Place): boolean {
  return parent !== undefined && (declaredBy(node).includes(name) || isShadowed(name, parent));
}

function needlessVariables({ node, parent }: Place): string[] {
  if (node.type !== "VariableDeclaration" || !["let", "var"].includes(node.kind)) return [];
  const names = declaredNames(node);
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

function namesConsoleLog(node: Node): boolean {
  if (node.type === "VariableDeclarator" && node.init && node.id.type === "ObjectPattern") {
    const taken = node.id.properties.flatMap(ownName);
    return memberName(node.init) === "console" && taken.includes("log");
  }
  return "object" in node && memberName(node) === "log" && memberName(node.object) === "console";
}

const FINDERS: Record<CodeRule, (place: Place) => string[]> = {
  camel_case: badNames,
  jsdoc: undocumented,
  prefer_const: needlessVariables,
  no_console_log: ({ node }) => (namesConsoleLog(node) ? ["console.log"] : []),
};

export const hasFunction = ({ places = [] }: Code): boolean =>
  places.some(({ node }) => isFunction(node));

export function violationsIn(code: Code, rules: readonly CodeRule[]): Violation[] {
  const { path, text, places = [] } = code;
  const lineOf = ({ node }: Place): number => lineAt(text, node.start ?? 0);
  const violations = rules.flatMap((rule) =>
    places.flatMap((at) =>
      FINDERS[rule](at).map((found) => ({ rule, path, line: lineOf(at), found })),
    ),
  );
  return violations.sort((a, b) => a.line - b.line);
}
