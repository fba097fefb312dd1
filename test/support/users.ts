// What holds for root must hold for an ordinary user too. Only root can try both.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { createProject, REPO } from "./project.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

export const USERS = isRoot ? ["root", "an ordinary user"] : ["an ordinary user"];

/** A project whose commands run as that user. Call `handOver` again after writing more files. */
export function projectOf(user: string, files: Record<string, unknown> = {}) {
  if (!isRoot || user === "root") return { ...createProject(files), handOver: () => undefined };
  const project = createProject(files, { uid: NOBODY });
  for (const part of ["bin", "dist", "suites", "package.json"]) {
    cpSync(join(REPO, part), join(project.root, "installed", part), { recursive: true });
  }
  const handOver = () => execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, project.root]);
  handOver();
  return { ...project, handOver };
}
