import type { Node } from "@babel/types";
import { asObject, parseJson } from "@dhelix-e2e/base";
import { blank, type Code, scriptBlocks } from "@dhelix-e2e/core/checks";
import { memberName } from "./code-rules.ts";

export interface Convention {
  /** What it forbids, for a message. */
  offence: string;
  /** The files that it applies to unless the suite names others. */
  files: string[];
  /** The offsets at which a file breaks it. */
  find(code: Code): number[];
}

const offsets = (text: string, pattern: RegExp): number[] =>
  [...text.matchAll(pattern)].map(({ index }) => index);

function inCode(pattern: RegExp): Convention["find"] {
  return ({ codeOnly }) => offsets(codeOnly, pattern);
}

function inTree(offends: (node: Node) => boolean): Convention["find"] {
  return ({ places = [] }) => {
    const offending = places.filter(({ node }) => offends(node));
    return offending.map(({ node }) => node.start ?? 0).sort((a, b) => a - b);
  };
}

const isNamed = (node: Node, name: string): boolean =>
  node.type === "Identifier" && node.name === name;

function isCommonJs(node: Node): boolean {
  if (node.type === "CallExpression") return isNamed(node.callee, "require");
  if (node.type === "MemberExpression") {
    return isNamed(node.object, "module") && memberName(node) === "exports";
  }
  if (node.type === "AssignmentExpression") {
    return node.left.type === "MemberExpression" && isNamed(node.left.object, "exports");
  }
  return node.type === "TSExternalModuleReference";
}

function isClassComponent(node: Node): boolean {
  if (node.type === "CallExpression") return memberName(node.callee) === "createReactClass";
  const parent = "superClass" in node && node.superClass ? memberName(node.superClass) : undefined;
  return parent === "Component" || parent === "PureComponent";
}

const scriptsWithoutSetup = ({ text }: Code): number[] =>
  scriptBlocks(text).flatMap(({ isSetup, tagAt }) => (isSetup ? [] : [tagAt]));

const isVar = (node: Node): boolean =>
  node.type === "VariableDeclaration" && node.kind === "var" && !node.declare;

/** An HTML comment or a quoted attribute does not stop a scriptlet from running; only a JSP comment does. */
function scriptlets({ text }: Code): number[] {
  const live = text.replace(/<%--[\s\S]*?--%>/g, blank);
  // Takes `<% a %>`, `<%= a %>` and `<jsp:scriptlet>`; leaves the directive `<%@ page %>`.
  return offsets(live, /<%(?!@)|<jsp:(?:scriptlet|expression|declaration)\b/g);
}

function dependencies({ text }: Code): number[] {
  const manifest = parseJson(text);
  if (manifest === undefined) return [0];
  return Object.entries(asObject(manifest))
    .filter(([key]) => /^(dev|peer|optional)?dependencies$/i.test(key))
    .filter(([, packages]) => Object.keys(asObject(packages)).length > 0)
    .map(([key]) => Math.max(text.indexOf(`"${key}"`), 0));
}

const SCRIPTS = ["**/*.{js,jsx,mjs,ts,tsx,mts,vue}"];
const JAVA = ["**/src/main/**/*.java"];

/** Comments and strings never break a rule. */
export const CONVENTIONS = {
  "es-modules-only": { offence: "CommonJS", files: SCRIPTS, find: inTree(isCommonJs) },
  "no-class-components": {
    offence: "class component",
    files: ["**/*.{jsx,tsx,js,ts}"],
    find: inTree(isClassComponent),
  },
  // Takes `print(a)`; leaves `debugPrint(a)` and `printer.print(a)`.
  "no-dart-print": {
    offence: "print call",
    files: ["**/lib/**/*.dart"],
    find: inCode(/(?<![.\w$])print\s*\(/g),
  },
  "no-dependencies": { offence: "dependency", files: ["package.json"], find: dependencies },
  "no-explicit-any": {
    offence: "explicit any",
    files: ["**/*.{ts,tsx,mts,vue}"],
    find: inTree(({ type }) => type === "TSAnyKeyword"),
  },
  // Takes `@Autowired private Repo repo;`; leaves the annotation on a constructor or a setter.
  "no-field-injection": {
    offence: "injected field",
    files: JAVA,
    find: inCode(
      /@(?:[\w.]+\.)?(?:Autowired|Inject|Resource)\b(?:\([^)]*\))?(?:\s*@[\w.]+(?:\([^)]*\))?)*[^;=(){}@]*[;=]/g,
    ),
  },
  "no-jsp-scriptlets": {
    offence: "scriptlet",
    files: ["**/*.{jsp,jspf,jspx,tag,tagx}"],
    find: scriptlets,
  },
  // Takes `System.err` and `e.printStackTrace()`; leaves `e.printStackTrace(writer)`.
  "no-system-out": {
    offence: "console output",
    files: JAVA,
    find: inCode(/\bSystem\s*\.\s*(?:out|err)\b|\.printStackTrace\s*\(\s*\)/g),
  },
  "no-var": { offence: "var", files: SCRIPTS, find: inTree(isVar) },
  "script-setup-only": {
    offence: "script block without setup",
    files: ["**/*.vue"],
    find: scriptsWithoutSetup,
  },
} satisfies Record<string, Convention>;

export type ConventionId = keyof typeof CONVENTIONS;
