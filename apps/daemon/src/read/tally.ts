import type { SessionStanding } from "./reader.ts";

/** How many sessions stand each way. */
export function tally(sessions: readonly SessionStanding[]): {
  counts: Record<string, number>;
  text: string;
} {
  const counts: Record<string, number> = {};
  for (const { status } of sessions) counts[status] = (counts[status] ?? 0) + 1;
  const parts = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  return { counts, text: parts.join(", ") };
}
