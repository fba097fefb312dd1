import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import { isWithin } from "./paths.ts";

/** A file; or, with no content, an empty folder or a link. */
interface FrozenFile {
  base64: string;
  executable: boolean;
  folder?: true;
  link?: string;
}

/** Files by relative path, as plain data that can travel through a queue. */
export type FrozenFiles = Record<string, FrozenFile>;

const NO_CONTENT = { base64: "", executable: false };
const MIB = 1024 * 1024;
const LIMITS = { bytes: 16 * MIB, entries: 5000 };

/** Only a relative link within the folder means the same in a copy of it. */
function targetOf(root: string, path: string): string {
  const link = join(root, path);
  if (!existsSync(link)) throw new InputError(`${link} is a broken link.`, "Repair or remove it.");
  const target = readlinkSync(link);
  const climbsOut = join(dirname(path), target).split("/")[0] === "..";
  if (
    isAbsolute(target) ||
    climbsOut ||
    !isWithin(realpathSync.native(root), realpathSync.native(link))
  ) {
    throw new InputError(
      `${link} is a link to ${target}, which a copy of ${root} would not have.`,
      "Make it a relative link within that folder, or replace it with a copy.",
    );
  }
  return target;
}

/** Reads a folder into memory, without `.git`. Throws InputError. */
export function freezeFolder(root: string, limits: typeof LIMITS = LIMITS): FrozenFiles {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(
      `${root} is not a folder.`,
      "Paths in a suite are relative to the suite file.",
    );
  }
  const files: FrozenFiles = {};
  const used = { bytes: 0, entries: 0 };
  const visit = (folder: string): void => {
    const names = readdirSync(join(root, folder)).filter((name) => name !== ".git");
    if (names.length === 0 && folder !== "") files[folder] = { ...NO_CONTENT, folder: true };
    for (const name of names.sort()) {
      const path = join(folder, name);
      const stats = lstatSync(join(root, path));
      used.bytes += stats.isFile() ? stats.size : 0;
      if (used.bytes > limits.bytes || ++used.entries > limits.entries) {
        throw new InputError(
          `${root} is over the limit of ${limits.bytes / MIB} MiB or ${limits.entries} files.`,
          "Leave out dependencies and build output.",
        );
      }
      if (stats.isDirectory()) visit(path);
      else if (stats.isSymbolicLink()) files[path] = { ...NO_CONTENT, link: targetOf(root, path) };
      else if (stats.isFile()) {
        const base64 = readFileSync(join(root, path), "base64");
        files[path] = { base64, executable: (stats.mode & 0o100) !== 0 };
      } else {
        throw new InputError(`${join(root, path)} is no file, folder or link.`, "Remove it.");
      }
    }
  };
  visit("");
  return files;
}

export function layDown(files: FrozenFiles, root: string): void {
  for (const [name, { base64, executable, folder, link }] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(folder ? path : dirname(path), { recursive: true });
    if (link !== undefined) {
      rmSync(path, { force: true });
      symlinkSync(link, path);
    } else if (!folder) {
      writeFileSync(path, base64, { encoding: "base64", mode: executable ? 0o755 : 0o644 });
    }
  }
}

/** Plain files with these contents, by path. */
export function frozenTexts(texts: Record<string, string | Buffer>): FrozenFiles {
  const entries = Object.entries(texts).map(([path, text]) => [
    path,
    { base64: Buffer.from(text).toString("base64"), executable: false },
  ]);
  return Object.fromEntries(entries);
}
