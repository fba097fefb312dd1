/**
 * Runs buildah on a Dockerfile that nobody trusts. Buildah itself is inside the walls, with nothing of the host but its
 * own program. So whatever a Dockerfile can make it read, mount or fetch, it finds only the task's files and the proxy.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type CommandResult, runCommand } from "../confinement/command.ts";
import { proxyEnvironment } from "../confinement/network.ts";
import { ProcessSet } from "../confinement/process-set.ts";
import type { Sandbox } from "../confinement/sandbox.ts";
import { runHostTool, shell, tool } from "../host/host-tools.ts";
import { ROOT } from "../host/owner.ts";
import { CERTIFICATES_INSIDE, hostCertificates, TRUST_HOST } from "./certificates.ts";
import { afterEachFrom } from "./dockerfile.ts";
import { systemMounts } from "./file-system.ts";
import { allDone, Walls } from "./walls.ts";

export interface Build {
  /** Has `context`, and the layout `bases/N` for the Nth of `baseNames`. The image's files end up in its `rootfs`. */
  work: string;
  dockerfile: string;
  baseNames: readonly string[];
  path: string | undefined;
  environment: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
}

const PROGRAMS = ["sh", "cp", "unshare"];

const SETTINGS = {
  "etc/passwd": "root:x:0:0::/work:/bin/sh\n",
  "etc/group": "root:x:0:\n",
  "etc/hosts": "127.0.0.1 localhost\n",
  "etc/resolv.conf": "",
  "etc/containers/policy.json": '{ "default": [{ "type": "insecureAcceptAnything" }] }',
  "etc/containers/registries.conf": 'unqualified-search-registries = ["docker.io"]\n',
};

/**
 * Buildah mounts /dev and the context again without bubblewrap's flags, which it may not drop. It can make no device,
 * and a setuid file gives it only ids that it has. The host's own flags stay, and then only `RUN --mount` fails.
 */
const UNLOCK =
  'mount -n -o remount,bind,nosuid,dev "$1"; mount -n -o remount,bind,suid,dev "$2" || true';

/** An ARG is a variable of the steps that follow, and not of the image. Buildah's --env is the reverse. */
const TRUST_IN_STEPS = Object.entries(TRUST_HOST)
  .map(([name, file]) => `ARG ${name}=${file}`)
  .join("\n");

/** Prints only the image's description to standard output. Docker's format has SHELL, which OCI's lacks. */
const SCRIPT = `
buildah() { command buildah --root /work/storage --runroot /work/run --storage-driver overlay "$@"; }
cd /work
at=0
for name; do buildah tag "$(buildah pull --quiet oci:bases/$at:image)" "$name"; at=$((at + 1)); done
buildah build --isolation chroot --format docker --layers=false --tag localhost/built \\
  --volume ${CERTIFICATES_INSIDE}:${CERTIFICATES_INSIDE} \\
  --file /Dockerfile context >&2
cp -a "$(buildah mount "$(buildah from --pull-never localhost/built)")" rootfs
buildah inspect --type image localhost/built`;

/** The name as Docker completes it: docker.io/library/debian for debian. */
export function fullName(name: string): string {
  const [first = "", ...rest] = name.split("/");
  const hasRegistry = rest.length > 0 && (/[.:]/.test(first) || first === "localhost");
  if (hasRegistry) return name;
  return rest.length > 0 ? `docker.io/${name}` : `docker.io/library/${name}`;
}

/** The programs and the libraries that they load, by their places inside. */
async function toolFiles(path: string | undefined): Promise<Map<string, string>> {
  const files = new Map(PROGRAMS.map((name) => [`/bin/${name}`, tool(name)]));
  files.set("/bin/buildah", tool("buildah", path));
  for (const program of [...files.values()]) {
    // ldd fails on a program that loads none.
    const loaded = await runHostTool(["ldd", program]).catch(() => "");
    for (const library of loaded.match(/\/\S+(?= \(0x)/g) ?? []) files.set(library, library);
  }
  return files;
}

function writeRoot(root: string, texts: Record<string, string>): void {
  for (const [name, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  for (const name of ["dev", "proc", "sys", "work", "tmp", "run", "var/tmp"]) {
    mkdirSync(join(root, name), { recursive: true });
  }
}

/** Once this resolves, no process of the build is left. */
export async function runBuildah(build: Build): Promise<CommandResult> {
  const { work, baseNames, signal } = build;
  const root = `${work}-root`;
  // A digest cannot be given as a tag, so the Dockerfile is told another name.
  const tags = baseNames.map((name, at) => (name.includes("@") ? `localhost/base-${at}` : name));
  const dockerfile = baseNames.reduce(
    (text, name, at) => text.replaceAll(name, tags[at] ?? name),
    afterEachFrom(build.dockerfile, TRUST_IN_STEPS),
  );
  const certificates = hostCertificates(build.environment);
  const tools = [...(await toolFiles(build.path))];
  writeRoot(root, {
    ...Object.fromEntries(tools.map(([mountPoint]) => [mountPoint, ""])),
    ...SETTINGS,
    Dockerfile: dockerfile,
    [CERTIFICATES_INSIDE]: certificates,
  });
  const inRoot = (path: string): string => join(root, path);
  const mounts = [
    systemMounts(inRoot),
    ...tools.map(([inside, file]) => ["--ro-bind", file, inRoot(inside)]),
    ["--bind", work, inRoot("work")],
  ];
  return Walls.raise(async (walls) => {
    await walls.owner.give(ROOT, work, root);
    const [init, users] = await allDone([
      walls.startInit(mounts.flat(), UNLOCK, [inRoot("dev"), inRoot("work")]),
      walls.newUsers(),
      walls.openNetwork("isolated"),
    ]);
    const entry = walls.entry(init, { users, mounts: await walls.newView(init, root) });
    const env = {
      ...proxyEnvironment(walls.network.proxyUrl ?? ""),
      PATH: "/bin",
      HOME: "/work",
      SSL_CERT_FILE: CERTIFICATES_INSIDE,
      // Tells buildah that its user namespace is made.
      _CONTAINERS_USERNS_CONFIGURED: "done",
    };
    const processes = new ProcessSet();
    const inside: Pick<Sandbox, "spawn"> = {
      spawn: ({ command }) => processes.spawn({ command: [...entry, ...command], env, cwd: "/" }),
    };
    const stop = (): Promise<void> => processes.close();
    signal?.throwIfAborted();
    signal?.addEventListener("abort", stop);
    const script = shell(`umask 022${SCRIPT}`, ...tags.map(fullName));
    const command = ["/bin/unshare", "--mount", ...script];
    const result = await runCommand(inside, { command }, build.timeoutMs);
    signal?.removeEventListener("abort", stop);
    await walls.close();
    signal?.throwIfAborted();
    return result;
  });
}
