import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

function packageAround(dir: string): string {
  if (existsSync(join(dir, "bin", "dhelix-e2e.mjs"))) return dir;
  if (dir !== dirname(dir)) return packageAround(dirname(dir));
  throw new Error("The dhelix-e2e installation is incomplete: bin/dhelix-e2e.mjs is missing.");
}

let packageRoot: string | undefined;

/** A path within the installed package, whether this code runs from the bundle or from source. */
export function shipped(...segments: string[]): string {
  packageRoot ??= packageAround(dirname(fileURLToPath(import.meta.url)));
  return join(packageRoot, ...segments);
}

/** Where runs and the daemon keep their state. */
export function stateHome(env: NodeJS.ProcessEnv = process.env): string {
  if (env.DHELIX_E2E_HOME) return resolve(env.DHELIX_E2E_HOME);
  return join(env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "dhelix-e2e");
}
