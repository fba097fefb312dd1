/** The sandbox of macOS. It has no namespaces: paths and ports are the host's, and a profile says which are closed. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { mkdtemp, realpath } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { unique } from "@dhelix-e2e/base";
import { isWithin } from "../workspace/paths.ts";
import { removeTree } from "../workspace/remove.ts";
import { lastLines, runCommand } from "./command.ts";
import { createFolders } from "./folders.ts";
import { toolchainPaths } from "./mounts.ts";
import type { NetworkMode, Sandbox, SandboxOptions } from "./sandbox.ts";
import { unconfinedSandbox } from "./unconfined.ts";

/** All paths are real ones, since Seatbelt follows links before it looks at a rule. */
interface Walls {
  /** The session's own folders. */
  writable: readonly string[];
  /** Folders of users' data, closed but for what is readable or writable in them. */
  homes: readonly string[];
  readable: readonly string[];
  hidden: readonly string[];
  /** What the host's services listen on. */
  closedPorts: readonly number[];
  /** Whether other machines are out of reach. */
  isOffline: boolean;
}

/** Apple's tools, such as `mktemp`, and Java ignore TMPDIR for a folder below this one. */
const SYSTEM_TEMP = "/private/var/folders";
const DEVICES =
  '(regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|std(out|err)|ttys[0-9]+|fd/[0-9]+)$")';
const NAME_LOOKUP = '(remote unix-socket (path-literal "/private/var/run/mDNSResponder"))';

const below = (path: string): string => `(subpath "${path.replace(/["\\]/g, "\\$&")}")`;

/** A rule with no filter would apply to everything. */
const rule = (head: string, filters: readonly string[]): string[] =>
  filters.length === 0 ? [] : [`(${head} ${filters.join(" ")})`];

/** Outer folders come first, so that the innermost one that holds a file decides. */
function readRules({ writable, homes, readable, hidden }: Walls): string[] {
  const closed = [...homes, ...hidden].map((path) => ({ path, head: "deny" }));
  const open = [...readable, ...writable].map((path) => ({ path, head: "allow" }));
  // Names and sizes stay visible: no path can be resolved without those of the folders above it.
  return [...closed, ...open]
    .sort((a, b) => a.path.length - b.path.length)
    .flatMap(({ path, head }) => rule(`${head} file-read-data`, [below(path)]));
}

function writeRules({ writable, homes, readable, hidden }: Walls): string[] {
  const kept = [...homes, ...readable, ...hidden].filter((path) => isWithin(SYSTEM_TEMP, path));
  return [
    "(deny file-write*)",
    ...rule("allow file-write*", [DEVICES, below(SYSTEM_TEMP)]),
    ...rule("deny file-write*", kept.map(below)),
    ...rule("allow file-write*", writable.map(below)),
  ];
}

function networkRules({ writable, closedPorts, isOffline }: Walls): string[] {
  const ownSockets = writable.map((path) => `(remote unix-socket ${below(path)})`);
  const addresses = isOffline ? ['(remote ip "localhost:*")'] : ['(remote ip "*:*")', NAME_LOOKUP];
  const services = closedPorts.map((port) => `(remote ip "localhost:${port}")`);
  return [
    "(deny network-outbound)",
    ...rule("allow network-outbound", [...addresses, ...ownSockets]),
    ...rule("deny network-outbound", services),
  ];
}

/** The rules that macOS enforces on a session, in the language of `sandbox-exec`. Of those that match, the last wins. */
export function seatbeltProfile(walls: Walls): string {
  return [
    "(version 1)",
    "(allow default)",
    // Each of these has a program outside the sandbox act for the one inside.
    "(deny lsopen appleevent-send job-creation user-preference-write)",
    "(deny signal)",
    "(allow signal (target self) (target same-sandbox))",
    ...readRules(walls),
    ...writeRules(walls),
    ...networkRules(walls),
  ].join("\n");
}

const TRIAL_TIMEOUT_MS = 20_000;

const real = (paths: readonly string[]): string[] =>
  unique(paths.filter(existsSync).map((path) => realpathSync.native(path)));

/** Reads the output of macOS's `netstat -an -p tcp`. */
export function listeningPorts(table: string): number[] {
  const listeners = table.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN\b/gm);
  return unique([...listeners].map(([, port]) => Number(port)));
}

async function hostPorts(path: string | undefined): Promise<number[]> {
  const options = { env: { PATH: `/usr/sbin:${path}` }, maxBuffer: Number.POSITIVE_INFINITY };
  const { stdout } = await promisify(execFile)("netstat", ["-an", "-p", "tcp"], options);
  return listeningPorts(stdout);
}

export async function seatbeltSandbox(
  sandboxExec: string,
  options: SandboxOptions,
  network: NetworkMode,
): Promise<Sandbox> {
  const { folders, environment, readable, hidden, installations = [] } = options;
  const isOffline = network === "none";
  // Closing all of loopback would also cut the session off from the servers that it starts itself.
  const closedPorts = new Set(
    isOffline || network === "isolated" ? await hostPorts(environment.PATH) : [],
  );
  const installed = installations.flatMap(({ root, reads }) => [root, ...reads]);
  const walls = {
    writable: real(Object.values(folders)),
    homes: real([homedir(), "/Users", "/Volumes"]),
    readable: real([...toolchainPaths(environment), ...installed, ...readable]),
    hidden: real(hidden),
    isOffline,
  };
  const plain = unconfinedSandbox(options);
  return {
    ...plain,
    kind: "seatbelt",
    async allowPort(port) {
      closedPorts.delete(port);
    },
    spawn(launch) {
      const profile = seatbeltProfile({ ...walls, closedPorts: [...closedPorts] });
      return plain.spawn({
        ...launch,
        command: [sandboxExec, "-p", profile, ...launch.command],
        // Chromium takes its temp folder from this alone.
        env: { MAC_CHROMIUM_TMPDIR: plain.inside.tmp, ...launch.env },
      });
    },
  };
}

/** Prints a line for each thing that is not as it should be, and then "held". `kill -0` sends no signal. */
const PROBE = `
echo > mine && cat mine >/dev/null && echo > "$TMPDIR/mine" || echo "it cannot use its own folders"
sleep 9 & kill $! || echo "it cannot end its own process"
(: <>"/dev/tcp/127.0.0.1/$3") 2>/dev/null || echo "it cannot reach its gateway"
(echo > "$1/written") 2>/dev/null && echo "it can write outside its folders"
cat "$1/secret" >/dev/null 2>&1 && echo "it can read a hidden file"
ls "$5" >/dev/null 2>&1 && echo "it can read your home"
kill -0 "$2" 2>/dev/null && echo "it can signal other processes"
(: <>"/dev/tcp/127.0.0.1/$4") 2>/dev/null && echo "it can reach the host's services"
echo held`;

/** Tries every wall on files and ports that are made for the purpose. */
export async function whySeatbeltFails(
  sandboxExec: string,
  path: string | undefined,
): Promise<string | undefined> {
  const root = await realpath(await mkdtemp("/tmp/dhelix-e2e-trial-"));
  const servers = [0, 1].map(() => createServer((connection) => connection.destroy()));
  let sandbox: Sandbox | undefined;
  try {
    await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
    const [open = 0, closed = 0] = servers.map((server) => (server.address() as AddressInfo).port);
    const secret = join(root, "secret");
    writeFileSync(secret, "secret");
    const environment = { PATH: `/usr/bin:/bin:${path}` };
    const options = { folders: createFolders(root), environment, readable: [], hidden: [secret] };
    sandbox = await seatbeltSandbox(sandboxExec, options, "isolated");
    await sandbox.allowPort(open);
    const subjects = [root, process.pid, open, closed, homedir()].map(String);
    const command = ["/bin/bash", "-c", PROBE, "trial", ...subjects];
    const trial = await runCommand(sandbox, { command }, TRIAL_TIMEOUT_MS);
    const lines = trial.stdout.trim().split("\n");
    if (lines.pop() !== "held") return `it ${trial.description}: ${lastLines(trial.output, 1)}`;
    return lines.join(", ") || undefined;
  } finally {
    await sandbox?.close();
    for (const server of servers) server.close();
    await removeTree(root);
  }
}
