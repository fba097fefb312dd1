/** Changes to one path in a copy of a workspace, whatever its name, mode or depth. */
import { writeFileSync } from "node:fs";
import { removeTree } from "./remove.ts";
import { approach, CHANGE_FOLDER } from "./walk.ts";

/** Removes what is at `path`, and puts a file with `content` in its place, if that is given. */
export async function replacePath(
  root: string,
  path: string,
  content?: string | Buffer,
  mode = 0o755,
): Promise<void> {
  const { at, leave } = approach(root, path, CHANGE_FOLDER);
  try {
    if (at) await removeTree(at);
    if (content === undefined) return;
    if (!at) throw new Error(`${path} cannot be written, because its folder is missing.`);
    writeFileSync(at, content, { flag: "wx", mode });
  } finally {
    leave();
  }
}
