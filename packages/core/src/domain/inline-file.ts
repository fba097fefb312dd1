/** A file that a suite spells out. */
import { workspacePath } from "@dhelix-e2e/base/input";
import type { FrozenFiles } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import { longText, writtenOut } from "./long-text.ts";

/** Text, or bytes that need be no UTF-8. */
export const fileContent = z.union([
  longText,
  z.strictObject({ base64: z.base64().describe("Bytes, which need not be UTF-8.") }),
]);
export type FileContent = z.infer<typeof fileContent>;

export const inlineFile = z.union([
  fileContent,
  z.strictObject({
    executable: fileContent.describe("Makes the file executable, with this content."),
  }),
  z.strictObject({
    link: workspacePath.describe(
      "Makes it a symbolic link to this path, which is relative to the link's folder and lies in it or below.",
    ),
  }),
]);
export type InlineFile = z.infer<typeof inlineFile>;

export function bytesOf(content: FileContent): Buffer {
  const isBinary = typeof content === "object" && "base64" in content;
  return isBinary ? Buffer.from(content.base64, "base64") : Buffer.from(writtenOut(content));
}

function frozen(file: InlineFile): FrozenFiles[string] {
  if (typeof file === "object" && "link" in file) return { base64: "", executable: false, ...file };
  const executable = typeof file === "object" && "executable" in file;
  return { base64: bytesOf(executable ? file.executable : file).toString("base64"), executable };
}

export function freezeInline(files: Record<string, InlineFile> = {}): FrozenFiles {
  return Object.fromEntries(Object.entries(files).map(([path, file]) => [path, frozen(file)]));
}
