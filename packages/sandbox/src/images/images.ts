/** Finds, fetches and unpacks OCI images with skopeo and umoci, neither of which needs an engine or root. */
import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { mkdir, mkdtemp, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError, stateHome } from "@dhelix-e2e/base";
import { execa } from "execa";
import * as z from "zod";
import { lastLines } from "../confinement/command.ts";
import { findProgram } from "../confinement/environment.ts";
import type { UnpackedImage } from "../confinement/sandbox.ts";
import { installHint } from "../host/install-hints.ts";
import { removeTree } from "../workspace/remove.ts";
import { absoluteImage, type PinnedImage } from "./reference.ts";
import { holdImage, imageFolder } from "./store.ts";

const TRANSPORT =
  /^(docker:\/\/|(oci|oci-archive|docker-archive|dir|docker-daemon|containers-storage):)./;
const INSPECT_TIMEOUT_MS = 2 * 60_000;
const FETCH_TIMEOUT_MS = 60 * 60_000;
const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const ARCHITECTURES: Record<string, string> = { x64: "amd64", ia32: "386", ppc64: "ppc64le" };

const inspection = z.object({
  Digest: z.string().regex(/^sha\d+:[0-9a-f]+$/),
  Architecture: z.string(),
  Os: z.string(),
  Env: z.array(z.string()).nullish(),
});
const description = z.object({
  formatVersion: z.literal(1),
  environment: z.record(z.string(), z.string()),
});

function requireTools(path: string | undefined): void {
  const missing = ["skopeo", "umoci"].filter((name) => !findProgram(name, path));
  if (missing.length === 0) return;
  throw new InputError(
    `An image needs ${missing.join(" and ")}, not found on PATH.`,
    missing.map((name) => `  ${name}: ${installHint(name)}`).join("\n"),
  );
}

/** They run with the user's own environment, which has the logins of registries. */
async function runTool(
  path: string | undefined,
  [name = "", ...args]: string[],
  timeout: number,
  failure: string,
  fix: string,
): Promise<string> {
  const options = { reject: false, stdin: "ignore", timeout } as const;
  const result = await execa(findProgram(name, path) ?? name, args, options);
  if (!result.failed) return result.stdout;
  const said = lastLines(result.stderr, 3).replace(/^time="[^"]*" level=\w+ msg=/gm, "");
  throw new InputError(`${failure}: ${said || result.shortMessage}`, fix);
}

async function inspect(
  reference: string,
  path: string | undefined,
): Promise<z.infer<typeof inspection>> {
  const printed = await runTool(
    path,
    ["skopeo", "inspect", "--no-tags", reference],
    INSPECT_TIMEOUT_MS,
    `The image ${reference} was not found`,
    "Check its name and tag. For a private registry, run `skopeo login` first.",
  );
  return inspection.parse(JSON.parse(printed));
}

/** Fixes what a reference means now, and keeps that image from `prune`. Throws InputError. */
export async function pinImage(given: string, path: string | undefined): Promise<PinnedImage> {
  if (!TRANSPORT.test(given)) {
    throw new InputError(
      `"${given}" does not say where the image is.`,
      `Write docker://${given} for a registry, oci:DIR:TAG for a layout, or docker-archive:FILE.`,
    );
  }
  const reference = absoluteImage(given, ".");
  const known = /^docker:\/\/.+@(sha\d+:[0-9a-f]+)$/.exec(reference)?.[1];
  if (known === undefined || !existsSync(imageFolder(stateHome(), known))) requireTools(path);
  const digest = known ?? (await inspect(reference, path)).Digest;
  holdImage(stateHome(), digest);
  if (!reference.startsWith("docker://")) return { reference, digest };
  // skopeo refuses a tag beside a digest. A colon before the last slash belongs to the registry's port.
  const repository = reference.replace(/@.*$/, "").replace(/:[^:/]+$/, "");
  return { reference: `${repository}@${digest}`, digest };
}

export function environmentOf(variables: readonly string[]): Record<string, string> {
  const pairs = variables.flatMap((line) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(line) ?? [];
    return name ? [[name, value]] : [];
  });
  return { PATH: DEFAULT_PATH, ...Object.fromEntries(pairs) };
}

const NEEDS_ROOM = "Check that the state folder has room for it twice.";

/** Copies it to `layout`, given as DIR:TAG, and returns its variables. Throws InputError. */
export async function copyImage(
  { reference, digest }: PinnedImage,
  layout: string,
  path: string | undefined,
): Promise<string[]> {
  requireTools(path);
  const { Digest, Architecture, Os, Env } = await inspect(reference, path);
  if (Digest !== digest) {
    throw new InputError(
      `The image ${reference} has changed since the run was made: it was ${digest}, and is ${Digest}.`,
      "Put the earlier image back, or start a new run.",
    );
  }
  const own = `linux/${ARCHITECTURES[process.arch] ?? process.arch}`;
  if (`${Os}/${Architecture}` !== own) {
    throw new InputError(
      `The image ${reference} is for ${Os}/${Architecture}, and this machine is ${own}.`,
      `Build or choose it for ${own}.`,
    );
  }
  const copy = ["skopeo", "copy", "--quiet", "--remove-signatures", reference, `oci:${layout}`];
  await runTool(
    path,
    copy,
    FETCH_TIMEOUT_MS,
    `The image ${reference} could not be fetched`,
    NEEDS_ROOM,
  );
  return Env ?? [];
}

async function fetchImage(
  image: PinnedImage,
  folder: string,
  path: string | undefined,
): Promise<void> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const staging = await mkdtemp(join(dirname(folder), "fetching-"));
  try {
    const layout = `${join(staging, "layout")}:image`;
    const bundle = join(staging, "bundle");
    const environment = environmentOf(await copyImage(image, layout, path));
    const unpack = ["umoci", "unpack", "--rootless", "--image", layout, bundle];
    const failure = `The image ${image.reference} could not be fetched`;
    await runTool(path, unpack, FETCH_TIMEOUT_MS, failure, NEEDS_ROOM);
    writeFileSync(join(bundle, "image.json"), JSON.stringify({ formatVersion: 1, environment }));
    await rename(bundle, folder).catch((error: unknown) => {
      const anotherProcessWon = existsSync(folder);
      if (!anotherProcessWon) throw error;
    });
  } finally {
    await removeTree(staging);
  }
}

const fetching = new Map<string, Promise<void>>();

/** Fetches the image unless this state folder has it. Throws InputError. */
export async function unpackedImage(
  image: PinnedImage,
  path: string | undefined,
): Promise<UnpackedImage> {
  const folder = imageFolder(stateHome(), image.digest);
  if (!existsSync(folder)) {
    const fetched =
      fetching.get(folder) ??
      fetchImage(image, folder, path).finally(() => fetching.delete(folder));
    fetching.set(folder, fetched);
    await fetched;
  }
  // For `prune`, which spares what was used lately.
  utimesSync(folder, new Date(), new Date());
  const stored = readFileSync(join(folder, "image.json"), "utf8");
  const { environment } = description.parse(JSON.parse(stored));
  return { digest: image.digest, rootfs: join(folder, "rootfs"), environment };
}
