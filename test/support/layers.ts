// A writable layer is made by the first of three means that a machine has. These programs take the earlier ones away.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";

const BWRAP_BEFORE_0_11 = `#!/bin/sh
case " $* " in *" --overlay-src "*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac
exec ${findProgram("bwrap", process.env.PATH)} "$@"
`;
const UNSHARE_FORBIDDEN = "#!/bin/sh\necho 'unshare: Operation not permitted' >&2; exit 1\n";

const PROGRAMS: Record<string, Record<string, string>> = {
  "bubblewrap's overlays": {},
  "util-linux's overlays": { bwrap: BWRAP_BEFORE_0_11 },
  copies: { bwrap: BWRAP_BEFORE_0_11, unshare: UNSHARE_FORBIDDEN },
};

export const MEANS = Object.keys(PROGRAMS);

/** Returns a folder below `root` to put first on PATH. */
export function leaveOnly(means: string, root: string): string {
  const folder = join(root, "means");
  mkdirSync(folder);
  for (const [name, script] of Object.entries(PROGRAMS[means] ?? {})) {
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
  return folder;
}
