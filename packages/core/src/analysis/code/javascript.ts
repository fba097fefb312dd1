/** Parses JavaScript, TypeScript, JSX and the scripts of Vue files. Offsets always count in the whole file. */
import type { ParserOptions, ParserPlugin } from "@babel/parser";
import type { Node } from "@babel/types";
import { messageOf } from "@dhelix-e2e/base";
import { type Span, withSpansBlank } from "./tokens.ts";
import { markupComments, scriptBlocks, templateExpressions } from "./vue.ts";

type Babel = typeof import("./babel.ts");

export interface Syntax {
  /** Absent when the file could not be read to its end. */
  tree?: { places: Place[]; spans: Span[] };
  /** The first mistake. There may still be a tree. */
  error?: string;
}

/** A node, and the way up from it. */
export interface Place {
  node: Node;
  parent?: Place;
}

/** Every node of a tree, from its root down. */
export function placesIn(root: Node): Place[] {
  const places: Place[] = [{ node: root }];
  for (const parent of places) {
    for (const [key, value] of Object.entries(parent.node)) {
      if (/comments$/i.test(key)) continue;
      for (const node of [value].flat()) {
        if (typeof node?.type === "string") places.push({ node, parent });
      }
    }
  }
  return places;
}

export const isScript = (path: string): boolean => /\.([cm]?[jt]sx?|vue)$/.test(path);

function optionsFor({ isTyped, hasJsx }: { isTyped: boolean; hasJsx: boolean }): ParserOptions {
  const plugins: ParserPlugin[] = ["decorators-legacy", "decoratorAutoAccessors"];
  if (isTyped) plugins.push("typescript");
  if (hasJsx) plugins.push("jsx");
  return {
    sourceType: "unambiguous",
    allowReturnOutsideFunction: true,
    errorRecovery: true,
    plugins,
  };
}

function stringSpan({ node }: Place): Span[] {
  const isQuoted = /^(String|Directive|RegExp)Literal$/.test(node.type);
  if (!isQuoted && node.type !== "TemplateElement" && node.type !== "JSXText") return [];
  const quote = isQuoted ? 1 : 0;
  return [{ kind: "string", start: (node.start ?? 0) + quote, end: (node.end ?? 0) - quote }];
}

function parseProgram({ parse }: Babel, text: string, options: ParserOptions): Syntax {
  try {
    const { program, comments, errors } = parse(text, options);
    const places = placesIn(program);
    const commentSpans = (comments ?? []).map(
      ({ start = 0, end = 0 }): Span => ({ kind: "comment", start, end }),
    );
    const spans = [...commentSpans, ...places.flatMap(stringSpan)];
    return { tree: { places, spans }, error: errors?.[0]?.message };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Vue's directives also take forms that are no expression, such as a slot's parameters. Those are left out. */
function templatePlaces({ parseExpression }: Babel, text: string): Place[] {
  const options = optionsFor({ isTyped: true, hasJsx: false });
  return templateExpressions(text).flatMap(({ start, end }) => {
    try {
      return placesIn(parseExpression(text.slice(start, end), { ...options, startIndex: start }));
    } catch {
      return [];
    }
  });
}

function parseVue(babel: Babel, text: string): Syntax {
  const scripts = scriptBlocks(text).map(({ start, end, hasJsx }) => {
    const alone = withSpansBlank(text.slice(0, end), [{ start: 0, end: start }]);
    // One block may export what the other declares.
    const options = { ...optionsFor({ isTyped: true, hasJsx }), allowUndeclaredExports: true };
    return parseProgram(babel, alone, options);
  });
  const error = scripts.find((script) => script.error)?.error;
  const trees = scripts.flatMap((script) => script.tree ?? []);
  if (trees.length < scripts.length) return { error };
  const places = [...trees.flatMap((tree) => tree.places), ...templatePlaces(babel, text)];
  const comments = markupComments(text).map((region): Span => ({ kind: "comment", ...region }));
  return { tree: { places, spans: [...comments, ...trees.flatMap((tree) => tree.spans)] }, error };
}

/** Rejects only if the parser cannot be loaded, which is no fault of the file. */
export async function parseScript(path: string, text: string): Promise<Syntax> {
  const babel = await import("./babel.ts");
  if (path.endsWith(".vue")) return parseVue(babel, text);
  const language = { isTyped: /\.[cm]?tsx?$/.test(path), hasJsx: !/\.[cm]?ts$/.test(path) };
  return parseProgram(babel, text, optionsFor(language));
}
