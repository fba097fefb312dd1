import { mkdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { orNothing } from "@dhelix-e2e/base";
import { FolderView } from "../workspace/files.ts";
import { FIXED_FOLDERS } from "./mounts.ts";
import type { UnpackedImage } from "./sandbox.ts";

const MAX_LINKS = 40;

/** The name of the folder that stands in for an overlay. Its size is the machine's doing, and not the agent's. */
export const IMAGE_COPY = "dhelix-e2e-image-copy";

const linkAt = (path: string): string | undefined => orNothing(() => readlinkSync(path));

/** Follows links as a process inside would, to whom `rootfs` is the root. */
export function resolveInside(rootfs: string, path: string): string | undefined {
  const ahead = path.split("/");
  let resolved = "/";
  let links = 0;
  for (let step = ahead.shift(); step !== undefined; step = ahead.shift()) {
    const next = join(resolved, step);
    const target = next === "/" ? undefined : linkAt(join(rootfs, next));
    if (target === undefined) resolved = next;
    else if (++links > MAX_LINKS) return undefined;
    else {
      ahead.unshift(...target.split("/"));
      if (isAbsolute(target)) resolved = "/";
    }
  }
  return resolved;
}

/** Where the image has a program, with links resolved. */
export function findInImage(
  { rootfs, environment }: UnpackedImage,
  name: string,
): string | undefined {
  const folders = name.includes("/")
    ? ["/"]
    : (environment.PATH ?? "").split(":").filter(isAbsolute);
  const isProgram = (path: string): boolean => {
    const stats = orNothing(() => statSync(join(rootfs, path)));
    return stats?.isFile() === true && (stats.mode & 0o100) !== 0;
  };
  return folders
    .flatMap((folder) => resolveInside(rootfs, join(folder, name)) ?? [])
    .find(isProgram);
}

const hostFile = (path: string): string => orNothing(() => readFileSync(path, "utf8")) ?? "";

/** What a container engine would put in /etc. Without an account, Node cannot say who its user is. */
export function fillInEtc(root: string, { rootfs }: UnpackedImage): void {
  const accounts = new FolderView(rootfs).readText("etc/passwd") ?? "";
  const uid = `${process.getuid?.()}`;
  const hasAccount = accounts.split("\n").some((line) => line.split(":")[2] === uid);
  const own = `agent:x:${uid}:${process.getgid?.()}::${FIXED_FOLDERS.home}:/bin/sh\n`;
  const files = {
    passwd: hasAccount ? accounts : own + accounts,
    hosts: hostFile("/etc/hosts") || "127.0.0.1 localhost\n",
    "resolv.conf": hostFile("/etc/resolv.conf"),
  };
  // A link in the image may lead anywhere on the host.
  if (linkAt(join(root, "etc")) !== undefined) return;
  mkdirSync(join(root, "etc"), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    rmSync(join(root, "etc", name), { force: true });
    writeFileSync(join(root, "etc", name), content, { flag: "wx" });
  }
}
