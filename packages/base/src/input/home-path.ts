import { homedir } from "node:os";
import { join } from "node:path";

/** No shell has expanded the `~/` of a path that comes from a file. */
export const expandHome = (path: string): string =>
  path.startsWith("~/") ? join(homedir(), path.slice(2)) : path;
