import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeTree } from "./remove.ts";

/** Gives `work` the real path of a new folder, which is removed when that is done. */
export async function withTempFolder<T>(
  purpose: string,
  work: (folder: string) => Promise<T>,
  parent: string = tmpdir(),
): Promise<T> {
  const folder = await realpath(await mkdtemp(join(parent, `dhelix-e2e-${purpose}-`)));
  try {
    return await work(folder);
  } finally {
    await removeTree(folder);
  }
}
