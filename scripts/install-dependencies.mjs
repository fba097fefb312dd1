// Runs `npm ci` when node_modules is missing or older than the lock file. It may use Node's own modules only.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const changedAt = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing npm dependencies…");
  // The flags undo what a surrounding `npm install -g` would otherwise pass down.
  const here = ["--global=false", "--location=project", "--prefix", "."];
  const args = ["ci", ...here, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", args, { cwd: fileURLToPath(root), stdio: ["ignore", 2, 2] });
  process.exitCode = status ?? 1;
}
