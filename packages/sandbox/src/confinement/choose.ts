import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { InputError, messageOf } from "@dhelix-e2e/base";
import { bubblewrapSandbox, ISOLATION } from "./bubblewrap.ts";
import { findProgram, toolchainEnvironment } from "./environment.ts";
import { type NamespaceTools, NetworkNamespace } from "./namespace.ts";
import { type OwnMode, OwnNetwork } from "./network.ts";
import type { NetworkMode, Sandbox, SandboxKind, SandboxMode, SandboxOptions } from "./sandbox.ts";
import { unconfinedSandbox } from "./unconfined.ts";

/** What the choice of a command that gives this machine a sandbox rests on. */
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

function thisMachine(path: string | undefined): Machine {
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

/** A protection that was wanted, and that this machine cannot give. */
interface Lack {
  problem: string;
  /** What mends the machine, as a sentence without its full stop. */
  remedy: string;
  /** The flag with which the user does without. */
  waiver: string;
}

export interface SandboxChoice {
  kind: SandboxKind;
  /** What can be had, which is `host` where nothing restricts it. */
  network: NetworkMode;
  hasOwnPorts: boolean;
  lack?: Lack;
  /** Says which protection is missing, when one is. */
  warning?: string;
  create(options: SandboxOptions): Promise<Sandbox>;
}

const TRIAL = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"];

const trials = new Map<string, Promise<string | undefined>>();

function tried(key: string, trial: () => Promise<string | undefined>): Promise<string | undefined> {
  const outcome = trials.get(key) ?? trial();
  trials.set(key, outcome);
  return outcome;
}

/** Containers and hardened kernels often have bubblewrap but forbid what it needs. */
function whyUnusable(...start: string[]): Promise<string | undefined> {
  const [program = "", ...args] = [...start, ...ISOLATION, ...TRIAL];
  return new Promise((resolve) => {
    execFile(program, args, (error, _stdout, stderr) =>
      resolve(error ? `bubblewrap cannot run here (${stderr.trimEnd()})` : undefined),
    );
  });
}

/** Resolves when the first session can take over the trial's namespace, with the ports that were opened in it. */
let trialClosed: Promise<void> | undefined;

async function whyNoNamespace(tools: NamespaceTools, mode: OwnMode): Promise<string | undefined> {
  let network: OwnNetwork | undefined;
  try {
    network = new OwnNetwork(await NetworkNamespace.take(tools), mode);
    network.update();
    return await whyUnusable(...network.entry, tools.bwrap);
  } catch (error) {
    return `bubblewrap cannot make one here (${messageOf(error)})`;
  } finally {
    trialClosed = network?.close();
  }
}

function withOwnNetwork(tools: NamespaceTools, mode: OwnMode): SandboxChoice {
  async function create(options: SandboxOptions): Promise<Sandbox> {
    await trialClosed;
    const network = new OwnNetwork(await NetworkNamespace.take(tools), mode);
    try {
      await network.update();
      return await bubblewrapSandbox(tools.bwrap, options, network);
    } catch (error) {
      await network.close();
      throw error;
    }
  }
  return { kind: "bubblewrap", network: mode, hasOwnPorts: true, create };
}

function withoutSandbox(reason: string, remedy?: string): SandboxChoice {
  return {
    kind: "none",
    network: "host",
    hasOwnPorts: false,
    lack: remedy === undefined ? undefined : { problem: reason, remedy, waiver: "--sandbox off" },
    warning: `No sandbox: ${reason}. The agent has its own HOME and a clean environment, but can reach your files.`,
    create: async (options) => unconfinedSandbox(options),
  };
}

async function chooseBubblewrap(
  bwrap: string,
  path: string | undefined,
  network: NetworkMode,
): Promise<SandboxChoice> {
  let networkProblem: string | undefined;
  const nsenter = findProgram("nsenter", `${path}:/usr/bin:/bin`);
  if (network !== "host") {
    networkProblem = "nsenter is not installed";
    if (nsenter !== undefined) {
      const tools = { bwrap, nsenter };
      networkProblem = await tried(`${nsenter} ${bwrap}`, () => whyNoNamespace(tools, network));
      if (networkProblem === undefined) return withOwnNetwork(tools, network);
    }
  }

  const problem = await tried(bwrap, () => whyUnusable(bwrap));
  if (problem !== undefined) return withoutSandbox(problem, remedyFor(thisMachine(path)));
  const shared: SandboxChoice = {
    kind: "bubblewrap",
    network: "host",
    hasOwnPorts: false,
    create: (options) => bubblewrapSandbox(bwrap, options, undefined),
  };
  if (networkProblem === undefined) return shared;
  const lack = {
    problem: `there is no network namespace, since ${networkProblem}`,
    remedy: remedyFor(thisMachine(path), nsenter === undefined ? "util-linux" : undefined),
    waiver: "--network host",
  };
  const warning = `No network namespace: ${networkProblem}. The session shares this host's ports.`;
  return { ...shared, lack, warning };
}

async function chooseSeatbelt(
  sandboxExec: string,
  path: string | undefined,
  network: NetworkMode,
): Promise<SandboxChoice> {
  const { seatbeltSandbox, whySeatbeltFails } = await import("./seatbelt.ts");
  const problem = await tried(sandboxExec, () =>
    whySeatbeltFails(sandboxExec, path).catch(messageOf),
  );
  if (problem !== undefined) {
    return withoutSandbox(
      `a process under sandbox-exec failed its trial (${problem})`,
      "start dhelix-e2e outside any other sandbox, since macOS does not nest them",
    );
  }
  return {
    kind: "seatbelt",
    network,
    hasOwnPorts: false,
    create: (options) => seatbeltSandbox(sandboxExec, options, network),
  };
}

async function bestSandbox(path: string | undefined, network: NetworkMode): Promise<SandboxChoice> {
  const bwrap = process.platform === "linux" ? findProgram("bwrap", path) : undefined;
  if (bwrap !== undefined) return chooseBubblewrap(bwrap, path, network);
  const sandboxExec = findProgram("sandbox-exec", `/usr/bin:${path}`);
  if (sandboxExec !== undefined) return chooseSeatbelt(sandboxExec, path, network);
  return process.platform === "linux"
    ? withoutSandbox("bubblewrap is not installed", remedyFor(thisMachine(path), "bubblewrap"))
    : withoutSandbox("this system has none", "use Linux or macOS");
}

function refusal(demand: string, lack: Lack | undefined): InputError {
  return new InputError(
    `${demand} cannot be met: ${lack?.problem ?? "the sandbox is switched off"}.`,
    lack ? `To mend that, ${lack.remedy}.` : "Leave out --sandbox off.",
  );
}

/** Throws InputError where `mode` or `network` demands what this machine cannot give. */
export async function chooseSandbox(
  mode: SandboxMode,
  path: string | undefined,
  network: NetworkMode = "host",
): Promise<SandboxChoice> {
  const choice =
    mode === "off"
      ? withoutSandbox("the sandbox is switched off")
      : await bestSandbox(path, network);
  if (mode === "required" && choice.kind === "none")
    throw refusal("--sandbox required", choice.lack);
  if (network === "none" && choice.network !== "none") throw refusal("--network none", choice.lack);
  return choice;
}

export const DEFAULT_SANDBOX = "auto";

/**
 * The choice for a run's sessions. Its trial starts a Node process, so ask early and await it late: each trial is
 * made only once, and a refusal waits until then.
 */
export function chooseSandboxEarly(
  asked: { sandbox?: SandboxMode; network?: NetworkMode },
  env: NodeJS.ProcessEnv,
): Promise<SandboxChoice> {
  const { sandbox = DEFAULT_SANDBOX, network = "isolated" } = asked;
  const choice = chooseSandbox(sandbox, toolchainEnvironment(env).PATH, network);
  choice.catch(() => undefined);
  return choice;
}
