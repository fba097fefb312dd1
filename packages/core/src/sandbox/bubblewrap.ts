import { delimiter, posix } from "node:path";
import { STEADY_ENVIRONMENT } from "./environment.ts";
import { FIXED_FOLDERS, mountArguments, pathInside } from "./mounts.ts";
import { ProcessSet } from "./process-set.ts";
import type { Sandbox, SandboxOptions } from "./sandbox.ts";

/** It takes both of the first two for grandchildren to die with the harness; root keeps its powers without the last. */
export const ISOLATION = [
  ...["--unshare-pid", "--die-with-parent", "--unshare-ipc", "--unshare-uts"],
  ...["--hostname", "localhost", "--cap-drop", "ALL"],
];

export function bubblewrapSandbox(bwrap: string, options: SandboxOptions): Sandbox {
  const processes = new ProcessSet();
  const mounts = mountArguments(options);
  const { workspace, home, tmp } = FIXED_FOLDERS;
  const toolchains = Object.entries(options.environment).map(([name, value]) => [
    name,
    value
      .split(delimiter)
      .map((part) => (part.startsWith("/") ? pathInside(part) : part))
      .join(delimiter),
  ]);
  return {
    kind: "bubblewrap",
    host: options.folders,
    inside: FIXED_FOLDERS,
    pathInside,
    spawn: ({ command, env, cwd = ".", interactive }) =>
      processes.spawn({
        command: [bwrap, ...ISOLATION, ...mounts, "--chdir", posix.join(workspace, cwd), "--", ...command],
        env: { ...STEADY_ENVIRONMENT, ...Object.fromEntries(toolchains), HOME: home, TMPDIR: tmp, ...env },
        cwd: "/",
        interactive,
      }),
    close: () => processes.close(),
  };
}
