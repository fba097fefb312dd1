import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "@dhelix-e2e/base/errors";
import { idFromName } from "@dhelix-e2e/base/input/fields";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import { starterFiles } from "@dhelix-e2e/core/suite/starter";

export function init(name: string): void {
  const folder = name.replace(/\.ya?ml$/i, "");
  const id = folder.trim() === "" ? undefined : idFromName(basename(resolve(folder)));
  if (id === undefined) {
    throw new InputError(
      `"${name}" has no letter or digit to make an id of.`,
      "Try a name such as my-suite.",
    );
  }
  const files = Object.entries(starterFiles(id)).map(([path, text]) => ({
    path: join(folder, path),
    text,
  }));
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) {
    throw new InputError(
      `${taken.path} already exists, so nothing was written.`,
      "Choose another name.",
    );
  }
  try {
    for (const { path, text } of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    }
  } catch (error) {
    throw new InputError(
      `${folder} cannot be written: ${messageOf(error)}`,
      "Choose a writable folder.",
    );
  }
  const suite = join(folder, "suite.yaml");
  const next = [
    ["lint", suite],
    ["run", "--suite", suite, "--agent", "reference", "--mode", "scripted"],
  ].map((words) => `  ${shellLine(["dhelix-e2e", ...words])}\n`);
  process.stdout.write(
    `${files.map(({ path }) => `Wrote ${path}\n`).join("")}\nTry it:\n${next.join("")}`,
  );
}
