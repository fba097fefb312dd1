import { delimiter, dirname, posix } from "node:path";
import { removeTree } from "../workspace/remove.ts";
import { CERTIFICATE_VARIABLES, SHELL_NAME, STEADY_ENVIRONMENT } from "./environment.ts";
import { findInImage } from "./image-root.ts";
import { FIXED_FOLDERS, mountArguments, pathInImage, pathInside } from "./mounts.ts";
import { type OwnNetwork, proxyEnvironment } from "./network.ts";
import { ProcessSet } from "./process-set.ts";
import { linuxProcesses, withDescendants } from "./process-usage.ts";
import type { ConfinedProcess, Launch, Sandbox, SandboxOptions, UnpackedImage } from "./sandbox.ts";
import { writableLayers } from "./writable.ts";

/** It takes both of the first two for grandchildren to die with the harness; root keeps its powers without the last. */
export const ISOLATION = [
  ["--unshare-pid", "--die-with-parent"],
  ["--unshare-ipc", "--unshare-uts", "--hostname", "localhost"],
  ["--cap-drop", "ALL"],
].flat();

/** The part of the environment that says where programs are. */
function placesOf({ image, environment }: SandboxOptions): Record<string, string> {
  const inside = image ? pathInImage : pathInside;
  const given = Object.entries(environment).filter(
    ([name]) => !image || CERTIFICATE_VARIABLES.includes(name),
  );
  const moved = given.map(([name, value]) => [
    name,
    value.split(delimiter).map(inside).join(delimiter),
  ]);
  const PATH = image && `${image.environment.PATH}:${dirname(inside(process.execPath))}`;
  return { ...Object.fromEntries(moved), ...(PATH && { PATH }) };
}

/**
 * Bubblewrap sets an image's variables, so that one like LD_PRELOAD never applies outside. It also sets those with a
 * name like `a.b`, which a shell on the way would drop. The others may be secret, and stay off its command line.
 */
function variableArguments(
  image: UnpackedImage | undefined,
  own: Record<string, string>,
): string[] {
  return Object.entries({ ...image?.environment, ...own })
    .filter(([name]) => !(name in own && SHELL_NAME.test(name)))
    .flatMap((variable) => ["--setenv", ...variable]);
}

/**
 * The group's leader is bubblewrap, and its child is the namespace's first process. A signal that ended one of those
 * would kill all that is inside. Parents come first, so that none sees its child die before it has the signal itself.
 */
function foreground(leader: number): number[] {
  return withDescendants(linuxProcesses(), ({ pid }) => pid === leader)
    .filter(({ pid, parent, group }) => group === leader && pid !== leader && parent !== leader)
    .map(({ pid }) => pid);
}

export async function bubblewrapSandbox(
  bwrap: string,
  options: SandboxOptions,
  network: OwnNetwork | undefined,
): Promise<Sandbox> {
  const { folders, image } = options;
  const processes = new ProcessSet();
  const proxyUrl = network?.proxyUrl;
  const { workspace, home, tmp } = FIXED_FOLDERS;
  const layersFolder = `${folders.tmp}-layers`;
  const { root, toolchains } = await writableLayers(bwrap, options, layersFolder);
  const { below, above } = mountArguments(options);
  const base = {
    ...STEADY_ENVIRONMENT,
    ...(image && !findInImage(image, STEADY_ENVIRONMENT.SHELL) && { SHELL: "/bin/sh" }),
    ...placesOf(options),
    ...(proxyUrl && proxyEnvironment(proxyUrl)),
    HOME: home,
    TMPDIR: tmp,
  };
  function spawn({ command, env, cwd = ".", interactive }: Launch): ConfinedProcess {
    const variables = { ...base, ...env };
    const rootLayer = root?.();
    const toolchainLayers = toolchains.map((layer) => layer());
    const wrapped = [
      network?.entry ?? [],
      [rootLayer, ...toolchainLayers].flatMap((layer) => layer?.entry ?? []),
      [bwrap, ...ISOLATION],
      rootLayer?.mounts ?? [],
      below,
      toolchainLayers.flatMap(({ mounts }) => mounts),
      above,
      variableArguments(image, variables),
      ["--chdir", posix.join(workspace, cwd)],
      ["--", ...command],
    ];
    return processes.spawn({
      command: wrapped.flat(),
      env: variables,
      cwd: "/",
      interactive,
      foreground,
    });
  }
  let closing: Promise<void> | undefined;
  async function close(): Promise<void> {
    await processes.close();
    await network?.close();
    await removeTree(layersFolder);
  }
  return {
    kind: "bubblewrap",
    host: folders,
    inside: FIXED_FOLDERS,
    hasNoNetwork: network !== undefined && proxyUrl === undefined,
    proxyUrl,
    pathInside: image ? pathInImage : pathInside,
    allowPort: async (port, serve) => network?.allowPort(port, serve),
    spawn,
    leaders: () => processes.leaders(),
    close() {
      closing ??= close();
      return closing;
    },
  };
}
