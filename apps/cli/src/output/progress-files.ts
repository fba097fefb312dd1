import { join } from "node:path";
import { PROGRESS_FILE } from "@dhelix-e2e/core";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import type { RunReader } from "@dhelix-e2e/daemon/read/reader";
import { say } from "./print.ts";

/** On a shared Redis it is on the worker's machine, and so unknown until one has taken the session. */
export async function progressFile(
  { store }: RunDirectory,
  reader: RunReader,
  sessionId: string,
): Promise<string | null> {
  if (!reader.isShared) return join(store.sessionDir(reader.manifest.id, sessionId), PROGRESS_FILE);
  const { events } = await reader.read(sessionId);
  const start = events.find((event) => event.type === "session_start");
  return start ? join(start.dir, PROGRESS_FILE) : null;
}

export function sayProgressFiles({ store }: RunDirectory, { manifest, isShared }: RunReader): void {
  const { id, sessions } = manifest;
  const only = sessions.length === 1 ? sessions[0]?.id : undefined;
  if (isShared) say("Progress: in a file on each worker, which `status RUN --json` names.");
  else say(`Progress: ${join(store.sessionDir(id, only ?? "*"), PROGRESS_FILE)}`);
}
