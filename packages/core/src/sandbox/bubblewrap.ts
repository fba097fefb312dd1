import { delimiter, posix } from "node:path";
import { STEADY_ENVIRONMENT } from "./environment.ts";
import { FIXED_FOLDERS, mountArguments, pathInside } from "./mounts.ts";
import { type OwnNetwork, proxyEnvironment } from "./network.ts";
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

export function bubblewrapSandbox(
  bwrap: string,
  options: SandboxOptions,
  network: OwnNetwork | undefined,
): Sandbox {
  const { folders } = options;
  const processes = new ProcessSet();
  const proxyUrl = network?.proxyUrl;
  const { workspace, home, tmp } = FIXED_FOLDERS;
  const walls = [...ISOLATION, ...mountArguments(options)];
  const base = {
    ...STEADY_ENVIRONMENT,
    ...toolchainsInside(options.environment),
    ...(proxyUrl && proxyEnvironment(proxyUrl)),
  };
  return {
    kind: "bubblewrap",
    host: folders,
    inside: FIXED_FOLDERS,
    proxyUrl,
    pathInside,
    allowPort: async (port) => network?.allowPort(port),
    spawn: ({ command, env, cwd = ".", interactive }) =>
      processes.spawn({
        command: [
          ...(network?.entry ?? []),
          bwrap,
          ...walls,
          "--chdir",
          posix.join(workspace, cwd),
          "--",
          ...command,
        ],
        env: { ...base, HOME: home, TMPDIR: tmp, ...env },
        cwd: "/",
        interactive,
      }),
    leaders: () => processes.leaders(),
    async close() {
      await processes.close();
      await network?.close();
    },
  };
}
