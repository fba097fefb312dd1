import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";

export const SANDBOX_MODES = ["auto", "required", "off"] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];
/**
 * All but `host` have ports of their own. `none` reaches only the gateway, `isolated` also has a proxy to other
 * machines, and `bridged` also reaches the services on the host's loopback.
 */
export const NETWORK_MODES = ["host", "bridged", "isolated", "none"] as const;
export type NetworkMode = (typeof NETWORK_MODES)[number];

export type SandboxKind = "bubblewrap" | "seatbelt" | "none";

/** The three places where a confined process may write. */
export interface Folders {
  workspace: string;
  home: string;
  tmp: string;
}

/** An OCI image on this machine's disk. */
export interface UnpackedImage {
  digest: string;
  rootfs: string;
  environment: Record<string, string>;
}

/** A toolchain on the host. The sandbox shows it with a private writable layer. */
export interface Installation {
  root: string;
  /** The folders below it that must be writable where there is no overlay. */
  writes: readonly string[];
  /** Host paths outside it that it needs. */
  reads: readonly string[];
}

export interface SandboxOptions {
  /** On the host. */
  folders: Folders;
  /** PATH and toolchain variables. */
  environment: Record<string, string>;
  /** Host paths to show read-only, such as the agent's checkout. */
  readable: readonly string[];
  /** Host paths to keep out of sight even where they lie inside something readable. */
  hidden: readonly string[];
  /** Takes the place of the host's system folders and toolchains. */
  image?: UnpackedImage;
  installations?: readonly Installation[];
}

export interface Launch {
  /** An argv, never a shell line. */
  command: readonly string[];
  env?: Record<string, string>;
  /** Relative to the workspace. */
  cwd?: string;
  /** Without it, standard input is closed. */
  interactive?: boolean;
}

export interface Exit {
  /** Null when it was killed or never started. */
  code: number | null;
  /** Says how it ended, such as "exited with code 1". */
  description: string;
  /** False when there never was a process. */
  started?: boolean;
}

/** Attach to the streams at once: unread output is dropped. */
export interface ConfinedProcess {
  /** On the host. Absent when it could not start. */
  pid?: number;
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  /** Resolves when it and everything that it started have ended and its output is read. Never rejects. */
  exited: Promise<Exit>;
  kill(): Promise<Exit>;
  /** Sends SIGINT to its process group, as Ctrl+C in a terminal does. */
  interrupt(): void;
}

export interface Sandbox {
  readonly kind: SandboxKind;
  readonly host: Folders;
  /** The same folders as a confined process sees them. */
  readonly inside: Folders;
  /** Whether it reaches nothing but the ports that are allowed. */
  readonly hasNoNetwork?: boolean;
  /** The HTTP proxy that leads out of a network of its own. */
  readonly proxyUrl?: string;
  /**
   * Lets processes spawned from now on reach this loopback port of the host. For a port that the harness holds for
   * this sandbox alone, `serve` takes the connections, so that none needs a relay.
   */
  allowPort(port: number, serve?: (connection: Socket) => void): Promise<void>;
  /** Where a confined process finds a readable host path. */
  pathInside(hostPath: string): string;
  spawn(launch: Launch): ConfinedProcess;
  /** The host's ids of the processes that `spawn` started and that still run. */
  leaders(): number[];
  /** Ends every process that is left. Later spawns throw. */
  close(): Promise<void>;
}
