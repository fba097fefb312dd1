/** Builds a task's image into the store, once among all the processes that ask for it. */
import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { join, posix } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { InputError, parseJson, releaseLock, stateHome, takeLock } from "@dhelix-e2e/base";
import * as z from "zod";
import { lastLines } from "../confinement/command.ts";
import type { UnpackedImage } from "../confinement/sandbox.ts";
import { containerOwner } from "../host/owner.ts";
import { copyImage, environmentOf } from "../images/images.ts";
import { holdImage, imageFolder, lockFolder } from "../images/store.ts";
import { digestOf, dockerfileOf, type TaskImage } from "../images/task-image.ts";
import { statsOf } from "../workspace/walk.ts";
import { runBuildah } from "./buildah.ts";

/** Its files have their owners, as a container of this user counts them. */
export interface BuiltImage extends UnpackedImage {
  /** As USER gave it. Empty for root. */
  user: string;
  workdir: string;
  entrypoint: string[];
}

export interface BuildOptions {
  /** Where buildah and skopeo are looked for. */
  path: string | undefined;
  /** The toolchain variables, which may name certificates. */
  environment: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Called if the store lacks the image. */
  onBuild?(): void;
}

/** The task's Dockerfile failed, or ran out of time. */
export class BuildFailure extends Error {}

const RETRY_MS = 200;
const NO_BASE = "\nFor a base that is private or out of reach, give --base-image FROM=REF.";

const inspection = z.object({
  OCIv1: z.object({
    config: z.object({
      User: z.string().default(""),
      WorkingDir: z.string().default("/"),
      Env: z.array(z.string()).nullish(),
      Entrypoint: z.array(z.string()).nullish(),
    }),
  }),
});
const description = z.object({
  formatVersion: z.literal(1),
  environment: z.record(z.string(), z.string()),
  user: z.string(),
  workdir: z.string(),
  entrypoint: z.array(z.string()).default([]),
});

/** Copies all that the build may see. */
async function gather(image: TaskImage, work: string, path: string | undefined): Promise<void> {
  const context = join(work, "context");
  await mkdir(join(work, "bases"), { recursive: true });
  if (image.folder === undefined) await mkdir(context);
  else {
    const owner = await containerOwner();
    await owner.run("cp", "-RPT", "--preserve=mode,timestamps", "--", image.folder, context);
    if ((await digestOf({ ...image, folder: context })) !== image.digest) {
      throw new InputError(
        `${image.folder} has changed since the run was made.`,
        "Put the earlier files back, or start a new run.",
      );
    }
  }
  for (const [at, base] of Object.values(image.bases).entries()) {
    await copyImage(base, `${join(work, "bases", `${at}`)}:image`, path);
  }
}

async function build(image: TaskImage, folder: string, options: BuildOptions): Promise<void> {
  const dockerfile = dockerfileOf(image);
  const owner = await containerOwner();
  // The lock is ours, so what lies here was left by a process that died.
  const staging = `${folder}.building`;
  const work = join(staging, "work");
  const finished = join(staging, "image");
  await owner.remove(staging);
  await mkdir(finished, { recursive: true, mode: 0o700 });
  try {
    await gather(image, work, options.path);
    const baseNames = Object.keys(image.bases);
    const result = await runBuildah({ ...options, work, dockerfile, baseNames });
    const inspected = inspection.safeParse(parseJson(result.stdout));
    if (result.code !== 0 || !inspected.success) {
      const hint = result.output.includes("initializing source docker://") ? NO_BASE : "";
      throw new BuildFailure(
        `The image's build ${result.description}:\n${lastLines(result.output)}${hint}`,
      );
    }
    const rootfs = join(finished, "rootfs");
    await owner.run("mv", "-T", join(work, "rootfs"), rootfs);
    if (!statsOf(Buffer.from(rootfs))?.isDirectory()) {
      throw new BuildFailure("The image's build left no folder of files.");
    }
    const { User, WorkingDir, Env, Entrypoint } = inspected.data.OCIv1.config;
    const described: z.infer<typeof description> = {
      formatVersion: 1,
      environment: environmentOf(Env ?? []),
      user: User,
      workdir: posix.resolve("/", WorkingDir),
      entrypoint: Entrypoint ?? [],
    };
    writeFileSync(join(finished, "image.json"), JSON.stringify(described));
    await rename(finished, folder);
  } finally {
    await owner.remove(staging);
  }
}

/** Throws BuildFailure, and InputError for what the machine or the user must mend. */
export async function builtImage(image: TaskImage, options: BuildOptions): Promise<BuiltImage> {
  const { digest } = image;
  const folder = imageFolder(stateHome(), digest);
  const lock = lockFolder(stateHome(), digest);
  holdImage(stateHome(), digest);
  if (!existsSync(folder)) options.onBuild?.();
  while (!existsSync(folder)) {
    if (takeLock(lock)) {
      try {
        if (!existsSync(folder)) await build(image, folder, options);
      } finally {
        releaseLock(lock);
      }
    } else await delay(RETRY_MS, undefined, { signal: options.signal });
  }
  // For `prune`, which spares what was used lately.
  utimesSync(folder, new Date(), new Date());
  const stored = JSON.parse(readFileSync(join(folder, "image.json"), "utf8"));
  const { formatVersion: _, ...described } = description.parse(stored);
  return { digest, rootfs: join(folder, "rootfs"), ...described };
}
