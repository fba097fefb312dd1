/** Names the image of a task by all that goes into it, without building it. */
import { createHash } from "node:crypto";
import { createReadStream, lstatSync, readlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, stateHome } from "@dhelix-e2e/base";
import { readFound } from "../workspace/files.ts";
import { statsOf, walk } from "../workspace/walk.ts";
import { pinImage } from "./images.ts";
import type { PinnedImage } from "./reference.ts";
import { holdImage } from "./store.ts";

/** Plain data, so that a run can be frozen with it. */
export interface TaskImage {
  digest: string;
  /** Holds the Dockerfile and what it copies. */
  folder?: string;
  /** The name of a finished image, in place of a folder. */
  from?: string;
  /** The user's stand-ins, by the names that they replace. */
  bases: Record<string, PinnedImage>;
}

/** Raise it when the same input would now give another image. */
const BUILD_VERSION = 1;
const IMAGE_NAME = /^\w[\w./:@-]*$/;

/** Reads the values of `--base-image`. Throws InputError. */
export function parseBaseImages(flags: readonly string[]): Record<string, string> {
  const pairs = flags.map((flag) => {
    const [, name = "", reference] = /^([^=]+)=(.+)$/s.exec(flag) ?? [];
    if (IMAGE_NAME.test(name)) return [name, reference];
    throw new InputError(
      `--base-image ${flag} is not of the form FROM=REF.`,
      "Write the name that the Dockerfile has, then where its stand-in is: ubuntu:24.04=oci:bases:ubuntu.",
    );
  });
  return Object.fromEntries(pairs);
}

/** Throws InputError. */
export async function pinBaseImages(
  bases: Record<string, string>,
  path: string | undefined,
): Promise<Record<string, PinnedImage>> {
  const pinned: Record<string, PinnedImage> = {};
  for (const [name, reference] of Object.entries(bases)) {
    pinned[name] = await pinImage(reference, path);
  }
  return pinned;
}

/** Throws InputError. */
export function dockerfileOf({ folder, from }: Pick<TaskImage, "folder" | "from">): string {
  if (folder === undefined) {
    if (IMAGE_NAME.test(from ?? "")) return `FROM ${from}\n`;
    throw new InputError(
      `"${from}" is not the name of an image.`,
      "Write it as for `docker pull`.",
    );
  }
  const isFolder = statsOf(Buffer.from(folder))?.isDirectory();
  const text = isFolder ? readFound(Buffer.from(join(folder, "Dockerfile"))) : undefined;
  if (text) return text.toString().replace(/^\uFEFF/, "");
  throw new InputError(
    `${folder} has no Dockerfile.`,
    "The folder and the file must be real ones, and no links.",
  );
}

/** Of names, modes, links and contents. No link is followed. */
async function folderDigest(folder: string): Promise<string> {
  const lines: string[] = [];
  for (const { kind, path, at } of walk(Buffer.from(folder), { needed: 0 })) {
    if (kind === "folder-end") continue;
    if (kind === "special") {
      throw new InputError(`${join(folder, path)} is no file, folder or link.`, "Remove it.");
    }
    const content = createHash("sha256");
    if (kind === "link") content.update(readlinkSync(at, "buffer"));
    if (kind === "file") for await (const chunk of createReadStream(at)) content.update(chunk);
    lines.push(JSON.stringify([path, lstatSync(at).mode, content.digest("hex")]));
  }
  return createHash("sha256").update(lines.sort().join("\n")).digest("hex");
}

export async function digestOf(image: Omit<TaskImage, "digest">): Promise<string> {
  const source = image.folder === undefined ? image.from : await folderDigest(image.folder);
  const bases = Object.entries(image.bases).map(([name, { digest }]) => `${name}=${digest}`);
  const input = JSON.stringify([BUILD_VERSION, source, bases.sort()]);
  return `sha256:${createHash("sha256").update(input).digest("hex")}`;
}

/** "python" for docker.io/library/python:3.12. The rest of a name may come from an ARG. */
const shortName = (name: string): string => name.replace(/@.*/, "").replace(/^.*\/|:[^/]*$/g, "");

/** Also keeps the image from `prune`. Throws InputError. */
export async function pinTaskImage(
  source: { folder: string } | { from: string },
  offered: Record<string, PinnedImage>,
): Promise<TaskImage> {
  const place = "folder" in source ? { folder: resolve(source.folder) } : { from: source.from };
  const dockerfile = dockerfileOf(place);
  const named = Object.entries(offered).filter(([name]) => dockerfile.includes(shortName(name)));
  const image = { ...place, bases: Object.fromEntries(named) };
  const digest = await digestOf(image);
  holdImage(stateHome(), digest);
  return { digest, ...image };
}
