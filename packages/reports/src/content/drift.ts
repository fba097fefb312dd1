import type { SharedDrift } from "../model/drift.ts";
import { counted } from "../model/wording.ts";
import { nameSessions } from "./head.ts";

export const acceptCommand = (runId: string): string => `dhelix-e2e cassette accept ${runId}`;

/** Such as "12 passages; 001-a, 002-b". */
export function describeReach({ passages, sessions, kind }: SharedDrift): string {
  const isRepeated = passages > 1 && kind !== "tools";
  return [...(isRepeated ? [counted(passages, "passage")] : []), nameSessions(sessions)].join("; ");
}

export function describeDrift(change: SharedDrift): string {
  const { where, kind, finding } = change;
  return `Drift in ${where}${where.startsWith(kind) ? "" : ` (${kind})`}, from turn ${finding.turn}: ${finding.summary} (${describeReach(change)})`;
}
