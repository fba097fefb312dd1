import { existsSync, readFileSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { InputError, shipped } from "@dhelix-e2e/base";
import {
  chooseSandbox,
  type Folders,
  findInImage,
  findProgram,
  type NetworkMode,
  type Sandbox,
  type SandboxChoice,
  type SandboxKind,
  type UnpackedImage,
} from "@dhelix-e2e/sandbox";
import { needsOf } from "../domain/components.ts";
import { imageFor, type RunSettings, type SessionSpec } from "../domain/manifest.ts";
import { checksOf, type Suite } from "../domain/suite.ts";
import { installationsOf } from "./installations.ts";

/** A session, or the folder of a project that an agent built. */
export type CommandSource =
  Pick<SessionSpec, "plan" | "upstream" | "cassette"> | { project: string };

/** By content, since a stored run may come from another installation, and a cassette may claim any origin. */
function isShipped(path: string, text: string): boolean {
  const own = shipped("recordings", ...path.split(sep).slice(-3));
  return existsSync(own) && readFileSync(own, "utf8") === text;
}

/** Who writes the commands, if it is neither the user nor this package. They then need a sandbox. */
function untrustedAuthor(suite: Suite, source: CommandSource): string | undefined {
  if (suite.untrusted) return `the untrusted suite ${suite.id}`;
  if ("project" in source) return `the project in ${source.project}`;
  const { plan, upstream, cassette } = source;
  if (plan.mode === "scripted") return undefined;
  if (upstream || !cassette) return "a live model";
  return isShipped(plan.cassette ?? "", cassette.text)
    ? undefined
    : `the cassette ${cassette.label}`;
}

/** How one session's agent and checks are kept apart from the machine and from other sessions. */
export interface Confinement {
  kind: SandboxKind;
  network: NetworkMode;
  warning?: string;
  /** The suite needs ports of its own and cannot have them, so it must not run beside another like it. */
  needsHostLock: boolean;
  /** The digest of the image that its sandboxes are made of. */
  image?: string;
  /** Equal where a program would run alike. */
  identity: string;
  /** The real path of a program on the sandbox's PATH. */
  locate(program: string): string | undefined;
  /** `readable` is for the agent; a check's sandbox has none. */
  create(folders: Folders, readable?: readonly string[]): Promise<Sandbox>;
}

export type ConfinementSettings = Pick<
  RunSettings,
  "sandbox" | "network" | "allowPorts" | "environment" | "hidden" | "image" | "images"
>;

/** A drill needs nothing but its gateway, and so gets no more where the machine can arrange that. */
async function chooseFor(suite: Suite, settings: ConfinementSettings): Promise<SandboxChoice> {
  const { sandbox, environment } = settings;
  const asked = settings.network ?? suite.network;
  const choice = await chooseSandbox(sandbox, environment.PATH, asked ?? "isolated");
  const prefersNone =
    asked === undefined && (suite.kind === "drill" || suite.prefersNoNetwork || suite.untrusted);
  const goesOffline = prefersNone && choice.kind !== "none" && !choice.lack;
  return goesOffline ? chooseSandbox(sandbox, environment.PATH, "none") : choice;
}

/** Refuses to run commands that the user did not write with less protection than was asked for. Throws InputError. */
export async function requireSandbox(
  suite: Suite,
  settings: ConfinementSettings,
  source: CommandSource,
): Promise<void> {
  const { lack } = await chooseFor(suite, settings);
  const author = lack && untrustedAuthor(suite, source);
  if (!author) return;
  throw new InputError(
    `The commands of ${author} run only in a sandbox, and ${lack.problem}.`,
    `To mend that, ${lack.remedy}. Or start the run with ${lack.waiver}, if you trust them with this machine.`,
  );
}

async function openImage(reference: string, settings: ConfinementSettings): Promise<UnpackedImage> {
  const { images, environment } = settings;
  const { pinImage, unpackedImage } = await import("@dhelix-e2e/sandbox");
  const pinned = images?.[reference] ?? (await pinImage(reference, environment.PATH));
  return unpackedImage(pinned, environment.PATH);
}

/** Fetches the suite's image, if it has one that this machine lacks. Throws InputError. */
export async function confine(suite: Suite, settings: ConfinementSettings): Promise<Confinement> {
  const { environment, hidden } = settings;
  const asked = settings.network ?? suite.network;
  const choice = await chooseFor(suite, settings);
  const { kind, warning, network } = choice;
  const reference = imageFor(suite, settings);
  if (reference !== undefined && kind !== "bubblewrap") {
    const cause = warning?.replace(/\. The agent .*/s, ".") ?? "This is not Linux.";
    throw new InputError(
      `The image ${reference} cannot be used. ${cause}`,
      "Images run under bubblewrap, on Linux. Install it, and leave out --sandbox off.",
    );
  }
  const image = reference === undefined ? undefined : await openImage(reference, settings);
  const programs = needsOf(suite).map(({ program }) => program);
  const installations = image ? [] : installationsOf(programs, environment);

  function locate(program: string): string | undefined {
    // The harness's own Node is mounted in every image.
    if (image)
      return findInImage(image, program) ?? (program === "node" ? process.execPath : undefined);
    const found = findProgram(program, environment.PATH);
    return found && realpathSync(found);
  }
  async function create(folders: Folders, readable: readonly string[] = []): Promise<Sandbox> {
    const options = { folders, environment, hidden, readable, image, installations };
    const sandbox = await choice.create(options);
    const ports = new Set([...(suite.allowPorts ?? []), ...(settings.allowPorts ?? [])]);
    try {
      for (const port of ports) await sandbox.allowPort(port);
      return sandbox;
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }
  const startsServer = checksOf(suite).some(({ start }) => start);
  const needsOwnPorts = asked === undefined ? startsServer : asked === "isolated";
  return {
    kind,
    network,
    warning,
    needsHostLock: needsOwnPorts && !choice.hasOwnPorts,
    image: image?.digest,
    identity: JSON.stringify([kind, image?.digest, environment, hidden]),
    locate,
    create,
  };
}
