/** Finds the methods of a Java file by pattern, in code whose comments and strings are blank. */
import { closingBracket } from "@dhelix-e2e/core/checks";

/** Takes `find(long id) throws A {`; leaves `if (a) {` and the call `find(1);`. */
const HEAD =
  /(?<![\w.@$])(?!(?:if|for|while|switch|catch|try|synchronized)\b)([\w$]+)\s*\((?:[^(){};]|\((?:[^()]|\([^()]*\))*\))*\)\s*(?:throws [\w\s,.]+)?\{/g;
/** What ends the text before a method's name. Takes "void " and "List<A> "; leaves "= ". */
const RETURN_TYPE = /([\w$]+|(?<!-)>|\])\s*$/;

export interface JavaMethod {
  name: string;
  /** The last word or bracket of its return type. Undefined for a constructor. */
  returns: string | undefined;
  /** Its annotations and modifiers. */
  preamble: string;
  /** The offsets of its braces. */
  open: number;
  close: number;
}

export function javaMethods(code: string): JavaMethod[] {
  const types = [...code.matchAll(/\b(?:class|enum|record)\s+([\w$]+)/g)].map(([, name]) => name);
  return [...code.matchAll(HEAD)].flatMap(({ 0: head, 1: name = "", index }) => {
    const before = code.slice(Math.max(0, index - 400), index);
    const [, last] = RETURN_TYPE.exec(before) ?? [];
    const isConstructor = types.includes(name);
    if (last === "new" || last === "record" || (last === undefined && !isConstructor)) return [];
    const open = index + head.length - 1;
    return {
      name,
      returns: isConstructor ? undefined : last,
      preamble: /[^;{}]*$/.exec(before)?.[0] ?? "",
      open,
      close: closingBracket(code, open) ?? code.length,
    };
  });
}
