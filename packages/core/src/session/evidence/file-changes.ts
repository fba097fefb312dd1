import { pace } from "@dhelix-e2e/base";
import type { FileChange, FolderView, Snapshots } from "@dhelix-e2e/sandbox/workspace";
import { MAX_HEARTBEAT_FILES } from "../../domain/summary.ts";
import type { Evidence } from "./evidence.ts";

/** One event with a hundred thousand changes would hold up whatever writes, sends or reads it. */
const CHANGES_PER_EVENT = 1000;

/** Takes a turn's snapshot. Returns the changes for its `turn_end`, having logged any that come before them. */
export async function lastChanges(
  snapshots: Snapshots,
  evidence: Evidence,
  turn: number,
): Promise<FileChange[]> {
  const changes = await snapshots.take();
  while (changes.length > CHANGES_PER_EVENT) {
    evidence.emit({ type: "files_changed", turn, changes: changes.splice(0, CHANGES_PER_EVENT) });
    await pace();
  }
  return changes;
}

/** The first few files that the agent has made, for a heartbeat. The agent is at work, so no folder is unlocked. */
export async function someCreatedFiles(
  workspace: FolderView,
  evidence: Evidence,
): Promise<string[]> {
  const given = new Set(evidence.summary.startingFiles.map(({ path }) => path));
  const created: string[] = [];
  for (const { kind, path } of workspace.walk({ needed: 0 })) {
    if (kind === "file" && !given.has(path)) created.push(path);
    if (created.length === MAX_HEARTBEAT_FILES) break;
    await pace();
  }
  return created.sort();
}
