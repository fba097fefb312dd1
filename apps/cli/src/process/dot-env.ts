import { statSync } from "node:fs";
import { parseEnv } from "node:util";
import { readTextFile } from "@dhelix-e2e/base/input/text-file";
import { SERVICES } from "@dhelix-e2e/fixtures/wire/services";

/** Reads `.env` in the current folder. A variable that the shell already set wins. */
export function loadDotEnv(): void {
  if (!statSync(".env", { throwIfNoEntry: false })?.isFile()) return;
  const written = parseEnv(readTextFile(".env"));
  // An address brings the key that is written with it. The shell's key is for the shell's service.
  for (const { keyVariable, urlVariable = "" } of SERVICES) {
    const bringsAddress = written[urlVariable] && process.env[urlVariable] === undefined;
    if (bringsAddress && keyVariable in written) delete process.env[keyVariable];
  }
  for (const [name, value] of Object.entries(written)) process.env[name] ??= value;
}
