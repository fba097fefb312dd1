/** The messages between a test and the process that hosts its session. */
import type { JsonObject } from "@dhelix-e2e/base";
import type { Report } from "@dhelix-e2e/reports";
import type { SessionPlace, Turn } from "./session-types.ts";

/** What a test can ask of the host. A host has one session at a time. */
export interface HostCalls {
  open(options: unknown): Promise<SessionPlace>;
  /** With `asks`, the test has a function that answers this turn's requests for permission. */
  send(turn: JsonObject, how: { asks: boolean }): Promise<Turn>;
  interrupt(): Promise<void>;
  check(checks: unknown[]): Promise<void>;
  readFile(path: string): Promise<string>;
  readBase64(path: string): Promise<string>;
  exists(path: string): Promise<boolean>;
  close(): Promise<Report>;
}

export type ToHost =
  | { kind: "call"; id: number; name: keyof HostCalls; args: unknown[] }
  | { kind: "answer"; id: number; isAllowed?: boolean }
  | { kind: "cancel" };

export type FromHost =
  | { kind: "result"; id: number; value?: unknown; error?: { name: string; message: string } }
  | { kind: "question"; id: number; what: string }
  | { kind: "warning"; message: string }
  /** It has had no session for a while. */
  | { kind: "idle" };
