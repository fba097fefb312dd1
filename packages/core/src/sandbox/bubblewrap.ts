import { delimiter, posix } from "node:path";
import { STEADY_ENVIRONMENT } from "./environment.ts";
import { FIXED_FOLDERS, mountArguments, pathInside } from "./mounts.ts";
import { NetworkExits, PROXY_URL, proxyEnvironment } from "./network.ts";
import { ProcessSet } from "./process-set.ts";
import type { Sandbox, SandboxOptions } from "./sandbox.ts";

/** It takes both of the first two for grandchildren to die with the harness; root keeps its powers without the last. */
export const ISOLATION = [
  "--unshare-pid",
  "--die-with-parent",
  "--unshare-ipc",
  "--unshare-uts",
  "--hostname",
  "localhost",
  "--cap-drop",
  "ALL",
];

function toolchainsInside(environment: Record<string, string>): Record<string, string> {
  const moved = (value: string): string =>
    value
      .split(delimiter)
      .map((part) => (part.startsWith("/") ? pathInside(part) : part))
      .join(delimiter);
  return Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [name, moved(value)]),
  );
}

export async function bubblewrapSandbox(bwrap: string, options: SandboxOptions): Promise<Sandbox> {
  const { folders, network = "host" } = options;
  const processes = new ProcessSet();
  const mounts = mountArguments(options);
  const exits = network === "host" ? undefined : new NetworkExits(`${folders.tmp}-ports`);
  const hasProxy = network === "isolated";
  if (hasProxy) await exits?.openProxy();

  const { workspace, home, tmp } = FIXED_FOLDERS;
  const walls = [...ISOLATION, ...(exits?.arguments ?? []), ...mounts];
  const base = {
    ...STEADY_ENVIRONMENT,
    ...toolchainsInside(options.environment),
    ...(hasProxy && proxyEnvironment(PROXY_URL)),
  };
  return {
    kind: "bubblewrap",
    host: folders,
    inside: FIXED_FOLDERS,
    proxyUrl: hasProxy ? PROXY_URL : undefined,
    pathInside,
    allowPort: async (port) => exits?.allowPort(port),
    spawn: ({ command, env, cwd = ".", interactive }) =>
      processes.spawn({
        command: [
          bwrap,
          ...walls,
          "--chdir",
          posix.join(workspace, cwd),
          "--",
          ...(exits?.wrap(pathInside(process.execPath), command) ?? command),
        ],
        env: { ...base, HOME: home, TMPDIR: tmp, ...env },
        cwd: "/",
        interactive,
      }),
    async close() {
      await processes.close();
      exits?.close();
    },
  };
}
