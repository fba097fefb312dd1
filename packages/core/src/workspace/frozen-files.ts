import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";

/** Files by relative path, as plain data that can travel through a queue. */
export type FrozenFiles = Record<string, { base64: string; executable: boolean }>;

const MAX_BYTES = 16 * 1024 * 1024;
const MAX_ENTRIES = 5000;

/** Reads a folder into memory. Links are stored as what they point to, and `.git` is left out. */
export function freezeFolder(root: string): FrozenFiles {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(
      `${root} is not a folder.`,
      "Paths in a suite are relative to the suite file.",
    );
  }
  const files: FrozenFiles = {};
  const used = { bytes: 0, entries: 0 };
  const visit = (folder: string): void => {
    for (const name of readdirSync(join(root, folder)).sort()) {
      if (name === ".git") continue;
      const path = join(folder, name);
      const stats = statSync(join(root, path), { throwIfNoEntry: false });
      if (!stats) {
        throw new InputError(`${join(root, path)} is a broken link.`, "Repair or remove it.");
      }
      used.bytes += stats.isFile() ? stats.size : 0;
      if (used.bytes > MAX_BYTES || ++used.entries > MAX_ENTRIES) {
        throw new InputError(
          `${root} is over the limit of 16 MiB or ${MAX_ENTRIES} files.`,
          "Leave out dependencies and build output.",
        );
      }
      if (stats.isDirectory()) visit(path);
      if (!stats.isFile()) continue;
      files[path] = {
        base64: readFileSync(join(root, path), "base64"),
        executable: (stats.mode & 0o100) !== 0,
      };
    }
  };
  visit("");
  return files;
}

export function layDown(files: FrozenFiles, root: string): void {
  for (const [path, { base64, executable }] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), base64, {
      encoding: "base64",
      mode: executable ? 0o755 : 0o644,
    });
  }
}
