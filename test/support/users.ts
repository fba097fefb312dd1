// What holds for root must hold for an ordinary user too. Only root can try both.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { createProject, REPO } from "./project.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

export const USERS = isRoot ? ["root", "an ordinary user"] : ["an ordinary user"];

/** Runs a command as that user, in a mount namespace where /etc/subuid and /etc/subgid hold `ranges`. */
const withRanges = (ranges: string) => [
  ...["unshare", "--mount", "sh", "-ec"],
  `file=$(mktemp); echo "$0" > $file; chmod 644 $file
  mount --bind $file /etc/subuid; mount --bind $file /etc/subgid; rm $file
  exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups "$@"`,
  ranges,
];

/**
 * A project whose commands run as that user. Call `handOver` again after writing more files.
 * `hasIds` says whether the user has the range of ids that a container needs.
 */
export function projectOf(
  user: string,
  files: Record<string, unknown> = {},
  { hasIds = undefined as boolean | undefined } = {},
) {
  if (!isRoot || user === "root") return { ...createProject(files), handOver: () => undefined };
  const becomeUser = hasIds === undefined ? [] : withRanges(hasIds ? `${NOBODY}:200000:65536` : "");
  const project = createProject(files, { uid: NOBODY, becomeUser });
  for (const part of ["bin", "dist", "suites", "package.json"]) {
    cpSync(join(REPO, part), join(project.root, "installed", part), { recursive: true });
  }
  const handOver = () => execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, project.root]);
  handOver();
  return { ...project, handOver };
}
