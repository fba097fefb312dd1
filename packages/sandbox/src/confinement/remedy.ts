/** The command that gives this machine a sandbox. */
import { existsSync, readFileSync } from "node:fs";
import { findProgram } from "./environment.ts";

/** What the choice of a command rests on. */
export interface Machine {
  isRoot: boolean;
  isContainer: boolean;
  hasProgram(name: string): boolean;
  /** The value of a sysctl key, if the kernel has it. */
  setting(key: string): string | undefined;
}

const INSTALLERS: Record<string, string[]> = {
  "apt-get": ["apt-get update", "apt-get install -y"],
  dnf: ["dnf install -y"],
  zypper: ["zypper install -y"],
  pacman: ["pacman -S --noconfirm"],
  apk: ["apk add"],
};

/** The settings with which distributions deny ordinary users a user namespace. The first is Ubuntu's AppArmor. */
const RESTRICTIONS = [
  { key: "kernel.apparmor_restrict_unprivileged_userns", forbids: "1", allows: "0" },
  { key: "kernel.unprivileged_userns_clone", forbids: "0", allows: "1" },
  { key: "user.max_user_namespaces", forbids: "0", allows: "15000" },
];

const CONTAINER_COMMAND = "`docker run --privileged` (in a workflow, `options: --privileged`)";

export function thisMachine(path: string | undefined): Machine {
  return {
    isRoot: process.getuid?.() === 0,
    isContainer: ["/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"].some((mark) =>
      existsSync(mark),
    ),
    hasProgram: (name) => findProgram(name, `${path}:/usr/bin:/bin:/sbin`) !== undefined,
    setting(key) {
      const file = `/proc/sys/${key.replace(".", "/")}`;
      return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
    },
  };
}

/** A sentence without its full stop. `missing` is the package to install, if it is one that is lacking. */
export function remedyFor(machine: Machine, missing?: string): string {
  const { isRoot, isContainer } = machine;
  const install = Object.entries(INSTALLERS).find(([name]) => machine.hasProgram(name))?.[1];
  const asRoot = (commands: string[]): string =>
    commands.map((command) => (isRoot ? command : `sudo ${command}`)).join(" && ");
  const installing = missing && install ? [`${asRoot(install)} ${missing}`] : [];
  const lifting = RESTRICTIONS.filter(
    ({ key, forbids }) => !isRoot && !isContainer && machine.setting(key) === forbids,
  ).map(({ key, allows }) => asRoot([`sysctl -w ${key}=${allows}`]));
  const line = [...installing, ...lifting].join(" && ");

  const steps = [
    missing && !install && `install the ${missing} package`,
    line && `run \`${line}\``,
    isContainer && `start this container with ${CONTAINER_COMMAND}`,
  ].filter(Boolean);
  return (
    steps.join(", and ") || "lift what keeps `bwrap --unshare-all --dev-bind / / true` from running"
  );
}
