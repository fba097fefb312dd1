import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf, stateHome } from "@dhelix-e2e/base";
import { tool } from "../host/host-tools.ts";
import { containerOwner } from "../host/owner.ts";
import { withTempFolder } from "../workspace/temp-folder.ts";
import { systemMounts } from "./file-system.ts";
import { allDone, Walls } from "./walls.ts";

const OVERLAY = `cd "$1"; mkdir image written work root
mount -n -t overlay -o lowerdir=image,upperdir=written,workdir=work,volatile,userxattr overlay root
env --ignore-signal=CHLD true; cd /`;

async function tryWalls(folder: string): Promise<void> {
  await Walls.raise(async (walls) => {
    const mounts = systemMounts((path) => join(folder, path));
    await allDone([walls.newUsers(), walls.startInit(mounts, OVERLAY, [folder])]);
    await walls.close();
  });
}

async function trial(path: string | undefined): Promise<string | undefined> {
  if (process.platform !== "linux") return "A container needs Linux.\nUse a Linux machine.";
  try {
    tool("buildah", path);
    for (const name of ["bwrap", "nsenter", "unshare", "setpriv", "mount"]) tool(name);
    await containerOwner();
    mkdirSync(stateHome(), { recursive: true, mode: 0o700 });
    await withTempFolder("trial", tryWalls, stateHome());
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    return [
      `This machine cannot make a container (${messageOf(error)}).`,
      `That takes Linux 5.11 with user namespaces, and ${stateHome()} on a disk that is no overlay. Under Docker, use --privileged and a volume.`,
    ].join("\n");
  }
}

let outcome: Promise<string | undefined> | undefined;

/** The cause and the fix, if this user cannot build and run containers here. It is tried once. */
export function whyNoContainer(path: string | undefined): Promise<string | undefined> {
  outcome ??= trial(path);
  return outcome;
}
