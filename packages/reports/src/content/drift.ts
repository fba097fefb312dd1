import { groupBy, unique } from "@dhelix-e2e/base";
import { byWeight, type DriftKind, kindOfDrift } from "@dhelix-e2e/fixtures/replay";
import { diffArrays } from "diff";
import type { SessionReport } from "../model/schema.ts";
import { hasPassed } from "../model/sessions.ts";
import { counted } from "../model/wording.ts";
import { nameSessions } from "./head.ts";

type Finding = SessionReport["drift"][number];

/** One change of the agent, however many files, tools and sessions show it. */
export interface SharedDrift {
  kind: DriftKind;
  /** The first place where it showed. */
  finding: Finding;
  /** Such as "system prompt", or "tool grep and 4 more tools". */
  where: string;
  /** How many different passages changed in this way. */
  passages: number;
  sessions: string[];
}

/** What a replay's drift comes to. */
export interface DriftSummary {
  /** The weightiest first. */
  changes: SharedDrift[];
  /** Such as "Recorded with my-agent 0.2.0, and replayed with 0.3.0." */
  versions: string[];
  /** The ids of the sessions whose drift `cassette accept` would take. */
  acceptable: string[];
  /** Whether it would refuse others. */
  hasUnfit: boolean;
}

const MIN_SHARED_WORDS = 8;
const MAX_COMPARED = 100;
/** How the name of a recording that comes with the package begins. */
const SHIPPED = "dhelix-e2e/recordings/";
const CUT_NOTE = /^[-+] \(\d+ more lines\)$/;
const TOKEN = /[\p{L}\p{N}_]+|\s+|./gu;

function tokensOf(diff: string, mark: "-" | "+"): string[][] {
  const lines = diff.split("\n").filter((line) => line.startsWith(mark) && !CUT_NOTE.test(line));
  return lines.map((line) => line.slice(2).replace(/\d+/g, "0").match(TOKEN) ?? []);
}

/**
 * The edits within a diff's lines, without the text around them. So `1: a` to `1| a` and `7: b` to `7| b` are the
 * same change, and `a` to `b` is another.
 */
function editsOf(diff: string): string[] {
  const before = tokensOf(diff, "-");
  const after = tokensOf(diff, "+");
  const edits = (before.length > after.length ? before : after).flatMap((_, line) =>
    diffArrays(before[line] ?? [], after[line] ?? [])
      .filter(({ added, removed }) => added || removed)
      .map(({ added, value }) => `${added ? "+" : "-"}${value.join("").replace(/\s+/g, " ")}`),
  );
  return unique(edits).sort();
}

/** Whether two sets of edits have at least half of their words in common. */
function areAlike(a: readonly string[], b: readonly string[]): boolean {
  const left = new Set(a.join(" ").match(TOKEN));
  const right = new Set(b.join(" ").match(TOKEN));
  const shared = [...left].filter((token) => right.has(token)).length;
  return shared >= MIN_SHARED_WORDS && shared * 2 >= left.size + right.size - shared;
}

/** Gives findings that show one change the same key. */
function changeKeys(): (finding: Finding) => unknown {
  const outputChanges: { field: string; edits: string[] }[] = [];
  return (finding) => {
    const { field, diff } = finding;
    const kind = kindOfDrift(finding);
    if (kind === "tools") return [kind, diff[0]];
    // A changed number is the whole point of a setting.
    const edits = kind === "settings" ? [] : editsOf(diff);
    if (edits.length === 0) return [field, diff];
    if (kind !== "output") return [field.startsWith("tool ") ? "tools" : field, edits];
    // A line that a tool now adds, such as a hint, differs a little from file to file.
    const known = outputChanges.find((one) => one.field === field && areAlike(one.edits, edits));
    if (!known && outputChanges.length < MAX_COMPARED) outputChanges.push({ field, edits });
    return known ?? { field, edits };
  };
}

function describeVersions({ agent, agentVersion, replies }: SessionReport): string[] {
  if (replies?.kind !== "cassette") return [];
  const { agentVersion: recorded, accepted } = replies.origin;
  const later = accepted ? `, accepted at ${accepted.agentVersion}` : "";
  return [`Recorded with ${agent} ${recorded}${later}, and replayed with ${agentVersion}.`];
}

function isUnfit(session: SessionReport): boolean {
  const { replies, wentLive } = session;
  if (replies?.kind !== "cassette") return false;
  return !hasPassed(session) || wentLive !== null || replies.path.startsWith(SHIPPED);
}

export function driftOf(sessions: readonly SessionReport[]): DriftSummary {
  const found = sessions.flatMap(({ id, drift }) => drift.map((finding) => ({ id, finding })));
  const passages = groupBy(found, ({ finding }) => [finding.field, finding.diff]);
  const drifted = sessions.filter(({ drift }) => drift.length > 0);
  const changeOf = changeKeys();
  const changes = groupBy(passages, ([{ finding }]) => changeOf(finding)).map(
    (same): SharedDrift => {
      const findings = same.map(([{ finding }]) => finding);
      const [[{ finding }]] = same;
      const kind = kindOfDrift(finding);
      const others = unique(findings.map(({ field }) => field)).length - 1;
      return {
        kind,
        finding:
          kind === "tools"
            ? { ...finding, diff: findings.map(({ diff }) => diff).join("\n") }
            : finding,
        where: others > 0 ? `${finding.field} and ${counted(others, "more tool")}` : finding.field,
        passages: same.length,
        sessions: unique(same.flat().map(({ id }) => id)),
      };
    },
  );
  return {
    changes: changes.sort(
      (a, b) => byWeight(a.finding, b.finding) || b.sessions.length - a.sessions.length,
    ),
    versions: unique(drifted.flatMap(describeVersions)),
    acceptable: drifted.filter((one) => !isUnfit(one)).map(({ id }) => id),
    hasUnfit: sessions.some(isUnfit),
  };
}

/** Undefined where the command would be refused. */
export function acceptCommand(runId: string, drift: DriftSummary): string | undefined {
  if (drift.acceptable.length === 0) return undefined;
  const which = drift.hasUnfit ? ` --session ${drift.acceptable.join(",")}` : "";
  return `dhelix-e2e cassette accept ${runId}${which}`;
}

/** Such as "12 passages; 001-a, 002-b". */
export function describeReach({ passages, sessions, kind }: SharedDrift): string {
  const isRepeated = passages > 1 && kind !== "tools";
  return [...(isRepeated ? [counted(passages, "passage")] : []), nameSessions(sessions)].join("; ");
}

export function describeDrift(change: SharedDrift): string {
  const { where, kind, finding } = change;
  return `Drift in ${where}${where.startsWith(kind) ? "" : ` (${kind})`}, from turn ${finding.turn}: ${finding.summary} (${describeReach(change)})`;
}
