/** Finds the code in a Vue single-file component. */
import { blank, type Region } from "./tokens.ts";

export interface ScriptBlock extends Region {
  /** The offset of its opening tag. */
  tagAt: number;
  isSetup: boolean;
  hasJsx: boolean;
}

/** Takes `<script setup generic="T extends A<B>">…</script>`. A comment is matched so that a tag in it is not. */
const COMMENT_OR_SCRIPT =
  /<!--[\s\S]*?-->|(<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>)([\s\S]*?)<\/script>/g;
/** Takes `{{ a }}`, `:b="a"`, `@click="a"` and `v-if="a"`; leaves `title="a"`. */
const TEMPLATE_EXPRESSION = /\{\{([\s\S]*?)\}\}|(?<=\s)(?:[:@]|v-)[\w:.-]*="([^"]*)"/dg;

export function scriptBlocks(text: string): ScriptBlock[] {
  return [...text.matchAll(COMMENT_OR_SCRIPT)].flatMap(({ 1: tag, 2: body = "", index }) => {
    if (tag === undefined) return [];
    const start = index + tag.length;
    const attributeNames = tag.replace(/"[^"]*"|'[^']*'/g, "");
    return {
      start,
      end: start + body.length,
      tagAt: index,
      isSetup: /\ssetup\b/.test(attributeNames),
      hasJsx: /\slang=["']?[jt]sx/.test(tag),
    };
  });
}

export function markupComments(text: string): Region[] {
  const comments = [...text.matchAll(COMMENT_OR_SCRIPT)].filter(([, tag]) => tag === undefined);
  return comments.map(({ 0: comment, index }) => ({ start: index, end: index + comment.length }));
}

export function templateExpressions(text: string): Region[] {
  const markup = text.replace(COMMENT_OR_SCRIPT, blank);
  return [...markup.matchAll(TEMPLATE_EXPRESSION)].map(({ indices }) => {
    const [start = 0, end = 0] = indices?.[1] ?? indices?.[2] ?? [];
    return { start, end };
  });
}
