/** The stack of a JavaScript agent that has died, in the files that its authors wrote. Nothing is read before then. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { SourceMap, type SourceMapping } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { orNothing } from "@dhelix-e2e/base";
import type { AgentContext } from "@dhelix-e2e/core";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";

const SHOWN_FRAMES = 8;
const MAX_FILE_BYTES = 128 * 1024 * 1024;
const FRAME = /^\s+at /;
/** Takes the end of "at f (/a/b.js:1:2)" and of "at file:///a/b.js:1:2". Leaves "at f (node:fs:1:2)". */
const PLACE = /(?<=\(|at (?:async )?)((?:file:\/\/)?\/.*):(\d+):(\d+)(?=\)?(?: \{)?$)/;
const MAP_COMMENT = /^\/\/[#@] sourceMappingURL=(\S+)\s*$/gm;

type Files = Pick<AgentContext, "readable"> & {
  sandbox: Pick<AgentContext["sandbox"], "pathInside">;
};

/** The agent chose the path, so only its own files are read. */
function readOwn(url: URL, { readable = [], sandbox }: Files): string | undefined {
  if (url.protocol !== "file:") return undefined;
  const path = fileURLToPath(url);
  for (const root of readable) {
    const shownAt = sandbox.pathInside(root);
    if (!isWithin(shownAt, path)) continue;
    const real = realpathSync(join(root, relative(shownAt, path)));
    const stats = statSync(real);
    const isOwn = isWithin(realpathSync(root), real) && stats.isFile();
    if (isOwn && stats.size <= MAX_FILE_BYTES) return readFileSync(real, "utf8");
  }
  return undefined;
}

function decodeInline({ pathname }: URL): string {
  const at = pathname.indexOf(",");
  const data = decodeURIComponent(pathname.slice(at + 1));
  return pathname.slice(0, at).endsWith(";base64") ? Buffer.from(data, "base64").toString() : data;
}

/** Its sources are relative to `base`. */
function mapOf(script: URL, files: Files): { map: SourceMap; base: URL } | undefined {
  const named = [...(readOwn(script, files) ?? "").matchAll(MAP_COMMENT)].at(-1)?.[1];
  const url = new URL(named ?? `${script.pathname}.map`, script);
  const isInline = url.protocol === "data:";
  const text = isInline ? decodeInline(url) : readOwn(url, files);
  if (text === undefined) return undefined;
  const payload = JSON.parse(text);
  const root = `${payload.sourceRoot || "."}/`.replace(/(?<!\/)\/\/$/, "/");
  return { map: new SourceMap(payload), base: new URL(root, isInline ? script : url) };
}

/** The first frames of the last stack in the text. Empty unless a source map knows one of them. */
export function sourceStack(stderr: string, files: Files): string[] {
  const maps = new Map<string, ReturnType<typeof mapOf>>();

  function originalPlace(file: string, line: number, column: number): string | undefined {
    const script = file.startsWith("/") ? pathToFileURL(file) : new URL(file);
    if (!maps.has(file))
      maps.set(
        file,
        orNothing(() => mapOf(script, files)),
      );
    const found = maps.get(file);
    const entry: Partial<SourceMapping> = found?.map.findEntry(line - 1, column - 1) ?? {};
    const { generatedLine, originalSource, originalLine = 0, originalColumn = 0 } = entry;
    // For a line that the map leaves out, Node gives an entry of an earlier one.
    if (generatedLine !== line - 1 || originalSource === undefined) return undefined;
    const source = new URL(originalSource, found?.base);
    const name = source.protocol === "file:" ? fileURLToPath(source) : source.href;
    return `${name}:${originalLine + 1}:${originalColumn + 1}`;
  }

  const lines = stderr.split("\n");
  const end = lines.findLastIndex((line) => FRAME.test(line)) + 1;
  const start = lines.slice(0, end).findLastIndex((line) => !FRAME.test(line)) + 1;
  const frames = lines.slice(start, end).slice(0, SHOWN_FRAMES);
  const mapped = frames.map((frame) =>
    frame.replace(
      PLACE,
      (place, file, line, column) =>
        orNothing(() => originalPlace(file, Number(line), Number(column))) ?? place,
    ),
  );
  return mapped.some((frame, at) => frame !== frames[at]) ? mapped : [];
}
