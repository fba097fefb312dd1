import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
} from "node:fs";
import { basename, join } from "node:path";
import { asObject, InputError, messageOf, parseJson, writeAtomically } from "@dhelix-e2e/base";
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

const MAX_IDS_SHOWN = 10;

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

/** Resolves an id, a unique prefix or `last` among ids that are sorted oldest first. */
export function resolveRunId(reference: string, ids: readonly string[]): string {
  const matches =
    reference === "last" ? ids.slice(-1) : ids.filter((id) => id.startsWith(reference));
  const [only] = matches;
  if (only !== undefined && matches.length === 1 && reference !== "") return only;
  if (ids.length === 0) {
    throw new InputError(
      "There are no runs yet.",
      "Start one with `dhelix-e2e run` or `dhelix-e2e enqueue`.",
    );
  }
  const newest = (matches.length > 0 ? matches : ids).slice(-MAX_IDS_SHOWN).reverse().join(", ");
  throw new InputError(
    `${matches.length > 0 ? "Several runs start" : "No run starts"} with "${reference}".`,
    `Use "last" or one of: ${newest}.`,
  );
}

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

  /** Oldest first. */
  ids(): string[] {
    const folder = join(this.home, "runs");
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return names.filter((id) => this.has(id)).sort();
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
