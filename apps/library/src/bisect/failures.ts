import { decidingChecks, type SessionSummary } from "@dhelix-e2e/core/domain/summary";

/** Takes the frames of a JavaScript and of a Python stack. */
const STACK_FRAME = /^\s+(?:at |File ").*$/gm;

/** A message without what moves from commit to commit: stack frames, paths, line numbers, ids and times. */
const steady = (message: string): string =>
  message
    .replace(STACK_FRAME, "")
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => (word.includes("/") ? "#" : word.replace(/\w*\d\w*/g, "#")))
    .join(" ");

/** The ways in which a session failed, as texts that are equal where two commits fail alike. */
export function failuresOf(summary: SessionSummary): string[] {
  const { end, turns } = summary;
  if (end?.divergence) {
    const { turn, exchange, field, summary: what } = end.divergence;
    return [`${turn} ${exchange} ${field} ${steady(what)}`];
  }
  if (end?.stopped) return [`${turns.length} ${steady(end.message)}`];
  return decidingChecks(summary)
    .filter(({ verdict }) => verdict === "failed")
    .map(({ type, name = "", message }) => `${type} ${name} ${steady(message)}`);
}
