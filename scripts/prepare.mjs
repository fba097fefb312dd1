// npm runs this on install, on pack, and in its temporary clone when it installs from git.
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

/**
 * For `npm install -g <git url>`, npm's nested install links its temporary clone in place of the package and
 * later deletes the clone. An empty folder there makes it unpack the real thing.
 */
function replaceLinkToTemporaryClone() {
  const { npm_config_global, npm_config_global_prefix, npm_package_name, _PACOTE_NO_PREPARE_ } =
    process.env;
  if (
    npm_config_global !== "true" ||
    _PACOTE_NO_PREPARE_ ||
    !basename(process.cwd()).startsWith("git-clone")
  ) {
    return;
  }
  const installed = join(npm_config_global_prefix, "lib", "node_modules", npm_package_name);
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(".")) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

const runScript = (name) =>
  execFileSync(process.execPath, [join("scripts", name)], { stdio: ["ignore", 2, 2] });

if (!lstatSync("node_modules/rolldown", { throwIfNoEntry: false })) {
  runScript("install-dependencies.mjs");
}
runScript("build.mjs");
replaceLinkToTemporaryClone();
