import { realpathSync } from "node:fs";
import { InputError } from "@dhelix-e2e/base/errors";
import type { AgentInstall } from "../domain/agent.ts";
import { needsOf } from "../domain/components.ts";
import { imageFor } from "../domain/image.ts";
import type { RunSettings } from "../domain/manifest.ts";
import type { Suite } from "../domain/suite.ts";
import { chooseSandbox } from "../sandbox/choose.ts";
import { findProgram } from "../sandbox/environment.ts";
import { findInImage } from "../sandbox/image-root.ts";
import type {
  Folders,
  NetworkMode,
  Sandbox,
  SandboxKind,
  UnpackedImage,
} from "../sandbox/sandbox.ts";
import { installationsOf } from "./installations.ts";

/** How one session's agent and checks are kept apart from the machine and from other sessions. */
export interface Confinement {
  kind: SandboxKind;
  network: NetworkMode;
  warning?: string;
  /** The suite wants ports of its own and cannot have them, so it must not run beside another like it. */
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
  "sandbox" | "network" | "environment" | "hidden" | "image" | "images"
>;

function defaultNetwork(suite: Suite, agent: AgentInstall | undefined): NetworkMode {
  if (suite.kind === "stack") return "isolated";
  // It must reach its vendor, and may know nothing of proxies.
  return agent?.direct ? "host" : "bridged";
}

async function openImage(
  reference: string,
  { images, environment }: ConfinementSettings,
): Promise<UnpackedImage> {
  const { pinImage, unpackedImage } = await import("./images.ts");
  const pinned = images?.[reference] ?? (await pinImage(reference, environment.PATH));
  return unpackedImage(pinned, environment.PATH);
}

/** Fetches the suite's image, if it has one that this machine lacks. Throws InputError. */
export async function confine(
  suite: Suite,
  settings: ConfinementSettings,
  agent?: AgentInstall,
): Promise<Confinement> {
  const { environment, hidden } = settings;
  const wanted = settings.network ?? suite.network ?? defaultNetwork(suite, agent);
  const choice = await chooseSandbox(settings.sandbox, environment.PATH, wanted);
  const { kind, warning, network } = choice;
  const reference = imageFor(suite, settings);
  if (reference !== undefined && kind === "none") {
    throw new InputError(
      `The image ${reference} cannot be used. ${warning?.replace(/\. The agent .*/s, ".")}`,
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
  return {
    kind,
    network,
    warning,
    needsHostLock: wanted === "isolated" && network === "host",
    image: image?.digest,
    identity: JSON.stringify([kind, image?.digest, environment, hidden]),
    locate,
    create: (folders, readable = []) =>
      choice.create({ folders, environment, hidden, readable, image, installations }),
  };
}
