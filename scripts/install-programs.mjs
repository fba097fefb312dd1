// Installs the named programs from the system's package manager, unless they are on PATH.
import { spawnSync } from "node:child_process";

/** `commands` lists what satisfies the need. A manager that is not named has no such package. */
const PROGRAMS = {
  git: { commands: ["git"], "apt-get": "git", dnf: "git", brew: "git" },
  redis: {
    commands: ["redis-server", "valkey-server"],
    "apt-get": "redis-server",
    dnf: "valkey",
    brew: "redis",
  },
  bubblewrap: { commands: ["bwrap"], "apt-get": "bubblewrap", dnf: "bubblewrap", linuxOnly: true },
  iproute: { commands: ["ip"], "apt-get": "iproute2", dnf: "iproute", linuxOnly: true },
  skopeo: { commands: ["skopeo"], "apt-get": "skopeo", dnf: "skopeo", linuxOnly: true },
  umoci: { commands: ["umoci"], "apt-get": "umoci", dnf: "umoci", linuxOnly: true },
  buildah: { commands: ["buildah"], "apt-get": "buildah", dnf: "buildah", linuxOnly: true },
  uidmap: { commands: ["newuidmap"], "apt-get": "uidmap", dnf: "shadow-utils", linuxOnly: true },
  ripgrep: { commands: ["rg"], "apt-get": "ripgrep", dnf: "ripgrep", brew: "ripgrep" },
  chromium: {
    commands: ["chromium", "chromium-browser", "google-chrome"],
    "apt-get": "chromium",
    dnf: "chromium",
  },
  firefox: { commands: ["firefox-esr", "firefox"], "apt-get": "firefox-esr", dnf: "firefox" },
  java: {
    commands: ["javac"],
    "apt-get": "default-jdk-headless",
    dnf: "java-devel",
    brew: "openjdk",
  },
  maven: { commands: ["mvn"], "apt-get": "maven", dnf: "maven", brew: "maven" },
};

const isOnPath = (command) => spawnSync("sh", ["-c", 'command -v "$0"', command]).status === 0;

function fail(message) {
  console.error(message);
  process.exit(1);
}

const missing = process.argv.slice(2).filter((name) => {
  const { commands, linuxOnly } = PROGRAMS[name];
  return !(linuxOnly && process.platform !== "linux") && !commands.some(isOnPath);
});

if (missing.length > 0) {
  const manager = ["apt-get", "dnf", "brew"].find(isOnPath);
  const packages = missing.map((name) => PROGRAMS[name][manager]);
  if (packages.includes(undefined)) {
    fail(`Install ${missing.join(", ")} with your package manager, then try again.`);
  }

  console.error(`Installing ${packages.join(", ")} with ${manager}…`);
  const asRoot = manager === "brew" || process.getuid() === 0 ? [] : ["sudo"];
  const install = [manager, "install", ...(manager === "brew" ? [] : ["-y"]), ...packages];
  for (const step of manager === "apt-get" ? [[manager, "update"], install] : [install]) {
    const [file, ...args] = [...asRoot, ...step];
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    const { status } = spawnSync(file, args, { stdio: ["inherit", 2, 2], env });
    if (status !== 0) {
      fail(
        `\`${[file, ...args].join(" ")}\` failed. Install ${packages.join(", ")}, then try again.`,
      );
    }
  }
}
