import { posix } from "node:path";
import type { FrozenFiles } from "@dhelix-e2e/sandbox/workspace";
import type { Suite } from "../domain/suite.ts";

const staysInside = (path: string): boolean =>
  !posix.isAbsolute(path) && path.split("/")[0] !== "..";

/** A write goes through a link, as the agent's would. A fixture has no broken link, and so no loop. */
function followLinks(files: FrozenFiles, path: string): string {
  const parts = path.split("/");
  for (let end = 1; end <= parts.length; end++) {
    const link = files[parts.slice(0, end).join("/")]?.link;
    if (link === undefined) continue;
    return followLinks(files, posix.join(...parts.slice(0, end - 1), link, ...parts.slice(end)));
  }
  return path;
}

/** The starting files after every write and edit of the suite's script. Its commands are not run. */
export function solutionOf(suite: Pick<Suite, "startingFiles" | "script">): FrozenFiles {
  const files = { ...suite.startingFiles };
  for (const action of (suite.script ?? []).flat().flatMap((step) => step.actions)) {
    if (action.verb !== "write" && action.verb !== "edit") continue;
    const path = followLinks(files, posix.normalize(action.path));
    if (!staysInside(path)) continue;
    const { base64 = "", executable = false } = files[path] ?? {};
    const before = Buffer.from(base64, "base64").toString();
    const text =
      action.verb === "write" ? action.content : before.replace(action.old, () => action.new);
    files[path] = { base64: Buffer.from(text).toString("base64"), executable };
  }
  return files;
}
