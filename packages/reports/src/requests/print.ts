// The diff of two requests, cut to a few lines of text.
import { sharedStart } from "@dhelix-e2e/base";
import { clip } from "../model/wording.ts";
import {
  describeDiff,
  diffLines,
  diffRequest,
  nameExchange,
  type PartChange,
  type ProblemPlace,
  requestAt,
  requestBefore,
  type SentRequests,
} from "./diff.ts";

const MAX_LINES = 6;
const MAX_WIDTH = 150;
/** How much of an edited line is shown before its first change. */
const LEAD = 30;

type Side = "left" | "came";

/** Of an edited part, the lines that this side alone has, from just before they begin to differ. */
function textOn(side: Side, { part, was }: PartChange): string {
  if (!was) return part.text;
  const lines = diffLines(was.text, part.text);
  const only = (fate: Side): string =>
    lines.flatMap((line) => (line.fate === fate ? line.text : [])).join("\n");
  const from = Math.max(0, sharedStart(only("left"), only("came")) - LEAD);
  return (from > 0 ? "…" : "") + only(side).slice(from);
}

function linesOn(side: Side, changes: readonly PartChange[]): string[] {
  const sign = side === "left" ? "-" : "+";
  const own = changes.filter(({ fate }) => fate === side || fate === "edited");
  const shown = own.slice(-MAX_LINES).map((change) => {
    const name = `${change.place} ${change.part.label}`.trim();
    return `${sign} ${clip(`${name}: ${textOn(side, change).replaceAll("\n", "⏎")}`, MAX_WIDTH)}`;
  });
  return own.length > MAX_LINES ? [`${sign} (${own.length - MAX_LINES} more)`, ...shown] : shown;
}

/** What the request at this place lost and gained. Empty if it follows none. */
export function printRequestDiff(sent: SentRequests, place: ProblemPlace): string {
  const now = requestAt(sent, place);
  const before = now && requestBefore(sent, now);
  if (!now || !before) return "";
  const diff = diffRequest(sent, now);
  const changes = [...diff.settings, ...diff.tools, ...diff.items];
  return [
    `--- ${nameExchange(before)}`,
    `+++ ${nameExchange(now)}: ${describeDiff(diff)}`,
    ...linesOn("left", changes),
    ...linesOn("came", changes),
  ].join("\n");
}
