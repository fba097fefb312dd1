import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
} from "node:fs";
import { basename, join } from "node:path";
import {
  asObject,
  InputError,
  messageOf,
  orNothing,
  parseJson,
  writeAtomically,
} from "@dhelix-e2e/base";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";
import {
  type FrozenRun,
  RUN_FORMAT_VERSION,
  type RunInputs,
  type RunManifest,
  type RunState,
} from "../../domain/manifest.ts";
import { type SessionSummary, summarize } from "../../domain/summary.ts";
import { EVENTS_FILE, readEventFile } from "../../session/evidence/event-file.ts";

const workFolderName = (runId: string): string => `dhelix-e2e-${runId}`;

/** Checks the version of a stored run file. `where` says in errors which is meant. */
export function parseRunFile<T extends { formatVersion: number }>(text: string, where: string): T {
  const stored = asObject(parseJson(text));
  if (typeof stored.formatVersion !== "number") {
    throw new InputError(`${where} is damaged.`, "Restore it, or delete the run.");
  }
  if (stored.formatVersion > RUN_FORMAT_VERSION) {
    throw new InputError(
      `${where} was written by a newer dhelix-e2e.`,
      "Upgrade dhelix-e2e to read it.",
    );
  }
  return stored as T;
}

export const readRunFile = <T extends { formatVersion: number }>(path: string): T =>
  parseRunFile(readFileSync(path, "utf8"), path);

/** The runs on this machine's disk. */
export class RunStore {
  constructor(readonly home: string) {}

  runDir(runId: string): string {
    return join(this.home, "runs", runId);
  }

  sessionDir(runId: string, sessionId: string): string {
    const sessions = join(realpathSync(this.runDir(runId)), "sessions");
    return join(existsSync(sessions) ? realpathSync(sessions) : sessions, sessionId);
  }

  /** Deletes a run, with the folder that it made in a work folder. */
  async remove(runId: string): Promise<void> {
    const sessions = this.sessionDir(runId, "");
    if (basename(sessions) === workFolderName(runId)) await removeTree(sessions);
    await removeTree(this.runDir(runId));
  }

  private linkWorkFolder({ id, settings }: RunManifest): void {
    const link = join(this.runDir(id), "sessions");
    if (settings.workdir === undefined || existsSync(link)) return;
    const folder = join(settings.workdir, workFolderName(id));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    symlinkSync(folder, link);
  }

  /** The manifest is written last, so a run that is listed is whole. */
  create({ manifest, inputs }: FrozenRun): void {
    try {
      mkdirSync(this.runDir(manifest.id), { recursive: true, mode: 0o700 });
      this.linkWorkFolder(manifest);
      writeAtomically(this.inputsPath(manifest.id), JSON.stringify(inputs), { durable: true });
      this.saveManifest(manifest);
    } catch (error) {
      throw new InputError(
        `The run cannot be stored: ${messageOf(error)}`,
        "Free some space, or set DHELIX_E2E_HOME to a writable folder.",
      );
    }
  }

  saveManifest(manifest: RunManifest): void {
    const text = `${JSON.stringify(manifest, null, 2)}\n`;
    writeAtomically(this.manifestPath(manifest.id), text, { durable: true });
  }

  has(runId: string): boolean {
    return existsSync(this.manifestPath(runId));
  }

  /** The newest `limit` that start with `prefix`, oldest first. */
  ids(limit = Number.POSITIVE_INFINITY, prefix = ""): string[] {
    const folder = join(this.home, "runs");
    const names = existsSync(folder) ? readdirSync(folder) : [];
    const ids = names.filter((id) => id.startsWith(prefix) && this.has(id));
    return ids.sort().slice(-limit);
  }

  labelOf(runId: string): string | undefined {
    return orNothing(() => this.manifest(runId).label);
  }

  manifest(runId: string): RunManifest {
    return readRunFile(this.manifestPath(runId));
  }

  inputs(runId: string): RunInputs {
    return readRunFile(this.inputsPath(runId));
  }

  eventsPath(runId: string, sessionId: string): string {
    return join(this.sessionDir(runId, sessionId), EVENTS_FILE);
  }

  summary(runId: string, sessionId: string): SessionSummary {
    return summarize(readEventFile(this.eventsPath(runId, sessionId)).events);
  }

  state(runId: string): RunState {
    const manifest = this.manifest(runId);
    return { manifest, summaries: manifest.sessions.map(({ id }) => this.summary(runId, id)) };
  }

  private inputsPath(runId: string): string {
    return join(this.runDir(runId), "inputs.json");
  }

  private manifestPath(runId: string): string {
    return join(this.runDir(runId), "run.json");
  }
}
