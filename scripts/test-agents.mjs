// Installs pinned versions of other people's agents into a cache, and tests them where only loopback can be reached.
// Usage: node scripts/test-agents.mjs [agent...] [vitest options]
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const pinned = JSON.parse(readFileSync(join(root, "test/slow/agents/pinned.json"), "utf8"));
const { DHELIX_E2E_AGENTS_DIR, XDG_CACHE_HOME, PATH } = process.env;
const cache = resolve(
  DHELIX_E2E_AGENTS_DIR ||
    join(XDG_CACHE_HOME || join(homedir(), ".cache"), "dhelix-e2e", "agents"),
);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function run([file, ...args], options, fix = "") {
  const { status } = spawnSync(file, args, { stdio: "inherit", ...options });
  if (status !== 0) fail(`\`${[file, ...args].join(" ")}\` failed. ${fix}`);
}

const home = mkdtempSync(join(tmpdir(), "agents-home-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));

/** With loopback alone, a scratch HOME and none of the caller's variables. */
function runOffline(command, cwd, env) {
  const isolation = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"];
  run([...isolation, ...command], { cwd, env: { PATH, HOME: home, ...env } });
}

/** The folder of a Node of at least this major version. */
function nodeFolder(major = 0) {
  if (Number.parseInt(process.versions.node, 10) >= major) return dirname(process.execPath);
  const prefix = join(cache, `node${major}`);
  if (!existsSync(join(prefix, "bin", "node"))) {
    const create = [
      "micromamba",
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
    ];
    run([...create, `nodejs=${major}`], {}, `Install micromamba, or run this with Node ${major}.`);
  }
  return join(prefix, "bin");
}

function installFromNpm(prefix, name, version) {
  const quiet = ["--no-audit", "--no-fund", "--loglevel=error"];
  run(["npm", "install", "--prefix", prefix, "--ignore-scripts", ...quiet, `${name}@${version}`]);
  // Some link their native binary in a script, which is their code too.
  runOffline(
    ["npm", "run", "--silent", "--if-present", "postinstall"],
    join(prefix, "node_modules", name),
  );
}

/** Wheels only, since building a package runs its code. */
function installFromPyPi(prefix, name, version) {
  run(["python3", "-m", "venv", prefix], {}, "Install Python 3.10 to 3.12.");
  const pip = join(prefix, "bin", "pip");
  run([pip, "install", "--quiet", "--only-binary", ":all:", `${name}==${version}`]);
}

/** Gives the path of the executable. */
function installVersion(id, version, folder) {
  const { package: name, python } = pinned[id];
  const prefix = join(cache, folder);
  const stamp = join(prefix, `installed-${version}`);
  if (!existsSync(stamp)) {
    console.error(`Installing ${name}@${version} into ${prefix}…`);
    rmSync(prefix, { recursive: true, force: true });
    mkdirSync(prefix, { recursive: true });
    (python ? installFromPyPi : installFromNpm)(prefix, name, version);
    writeFileSync(stamp, "");
  }
  return join(prefix, python ? "bin" : "node_modules/.bin", id);
}

function install(id) {
  const { version, earlier, node, example } = pinned[id];
  return {
    id,
    version,
    example,
    executable: installVersion(id, version, id),
    earlierExecutable: earlier && installVersion(id, earlier, `${id}-earlier`),
    node: nodeFolder(node),
  };
}

const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith("-"));
const named = firstOption < 0 ? words : words.slice(0, firstOption);
const unknown = named.find((id) => !Object.hasOwn(pinned, id));
if (unknown) {
  fail(`There is no pinned agent "${unknown}". Choose from: ${Object.keys(pinned).join(", ")}.`);
}
if (process.platform !== "linux") fail("These tests need Linux, for a network namespace.");

const ids = named.length > 0 ? named : Object.keys(pinned);
const programs = ["git", "bubblewrap", ...ids.flatMap((id) => pinned[id].programs ?? [])];
run([process.execPath, join(root, "scripts", "install-programs.mjs"), ...programs]);
const agents = ids.map(install);
const vitest = [
  process.execPath,
  join(root, "node_modules", "vitest", "vitest.mjs"),
  "run",
  "test/slow/agents",
];
runOffline([...vitest, "--passWithNoTests", ...words.slice(named.length)], root, {
  SLOW_TESTS: "1",
  NO_COLOR: process.env.NO_COLOR,
  INSTALLED_AGENTS: JSON.stringify(agents),
});
