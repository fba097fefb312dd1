import { asObject, parseJson } from "@dhelix-e2e/base/json";
import { blank, codeOnly, withoutComments } from "./mask.ts";

export interface Convention {
  /** What it forbids, for a message. */
  offence: string;
  /** The files that it applies to unless the suite names others. */
  files: string[];
  /** The offsets at which a file breaks it. */
  find(path: string, text: string): number[];
}

const offsets = (text: string, pattern: RegExp): number[] => [...text.matchAll(pattern)].map(({ index }) => index);

const inCode =
  (pattern: RegExp): Convention["find"] =>
  (path, text) =>
    offsets(codeOnly(path, text), pattern);

function notScriptSetup(_path: string, text: string): number[] {
  const tags = text
    .replace(/<!--[\s\S]*?-->/g, blank)
    .matchAll(/<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)>[\s\S]*?<\/script>/g);
  const isSetup = (attributes = ""): boolean => /\ssetup\b/.test(attributes.replace(/"[^"]*"|'[^']*'/g, ""));
  return [...tags].filter(([, attributes]) => !isSetup(attributes)).map(({ index }) => index);
}

function dependencies(_path: string, text: string): number[] {
  const manifest = parseJson(text);
  if (manifest === undefined) return [0];
  return Object.entries(asObject(manifest))
    .filter(
      ([key, value]) => /^(dev|peer|optional)?dependencies$/i.test(key) && Object.keys(asObject(value)).length > 0,
    )
    .map(([key]) => Math.max(text.indexOf(`"${key}"`), 0));
}

const SCRIPTS = ["**/*.{js,jsx,mjs,ts,tsx,mts,vue}"];
const JAVA = ["**/src/main/**/*.java"];

/** Comments and strings never break a rule. */
export const CONVENTIONS = {
  "es-modules-only": {
    offence: "CommonJS",
    files: SCRIPTS,
    find: inCode(/(?<![.\w$])(?:require\s*\(|module\.exports\b|exports\.\w+\s*=(?!=))/g),
  },
  "no-class-components": {
    offence: "class component",
    files: ["**/*.{jsx,tsx,js,ts}"],
    find: inCode(/\bextends\s+(?:[\w$]+\s*\.\s*)?(?:Pure)?Component\b|\bcreateReactClass\s*\(/g),
  },
  "no-dart-print": { offence: "print call", files: ["**/lib/**/*.dart"], find: inCode(/(?<![.\w$])print\s*\(/g) },
  "no-dependencies": { offence: "dependency", files: ["package.json"], find: dependencies },
  "no-explicit-any": {
    offence: "explicit any",
    files: ["**/*.{ts,tsx,mts,vue}"],
    find: inCode(
      /(?:[:<,|&]|=>|\b(?:as|extends|keyof|readonly)|\b(?:type \w+|[A-Z]\w*) =)\s*any\b(?=[ \t]*(?:[,;)\]>=|&[{}]|$|as\b))/gm,
    ),
  },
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
    // An HTML comment or a quoted attribute does not stop a scriptlet from running.
    find: (path, text) => offsets(withoutComments(path, text), /<%(?!@)|<jsp:(?:scriptlet|expression|declaration)\b/g),
  },
  "no-system-out": {
    offence: "console output",
    files: JAVA,
    find: inCode(/\bSystem\s*\.\s*(?:out|err)\b|\.printStackTrace\s*\(\s*\)/g),
  },
  "no-var": { offence: "var", files: SCRIPTS, find: inCode(/(?<![.\w$-])var\s+[\w$[{]/g) },
  "script-setup-only": { offence: "script block without setup", files: ["**/*.vue"], find: notScriptSetup },
} satisfies Record<string, Convention>;

export type ConventionId = keyof typeof CONVENTIONS;
