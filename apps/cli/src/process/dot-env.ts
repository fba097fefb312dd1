import { statSync } from "node:fs";
import { parseEnv } from "node:util";
import { readTextFile } from "@dhelix-e2e/base/input/text-file";

/** Reads `.env` in the current folder. A variable that the shell already set wins. */
export function loadDotEnv(): void {
  if (!statSync(".env", { throwIfNoEntry: false })?.isFile()) return;
  for (const [name, value] of Object.entries(parseEnv(readTextFile(".env")))) {
    process.env[name] ??= value;
  }
}
