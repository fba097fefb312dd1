import type { VNode } from "preact";
import {
  acceptCommand,
  type DriftSummary,
  describeReach,
  type SharedDrift,
} from "../src/content/drift.ts";
import type { DiffLine, FileDiff } from "../src/html/diffs.ts";
import { DRIFT_CAVEAT } from "../src/model/wording.ts";
import { sessionLink } from "./address.ts";
import { Fold, Some } from "./folds.tsx";
import { Command, Prose, Section, Tag } from "./parts.tsx";

const KINDS: Record<DiffLine[0], string> = {
  "+": "added",
  "-": "removed",
  " ": "same",
  "@": "gap",
};
const OPEN_UP_TO_LINES = 30;

function showLine([mark, number, text]: DiffLine): VNode {
  return (
    <div class={KINDS[mark]} data-line={number || ""} data-mark={mark === "@" ? "⋯" : mark}>
      <span>{text}</span>
    </div>
  );
}

export function showFile(
  { path, change, added, removed, lines, note }: FileDiff,
  at: number,
): VNode {
  const summary = [
    <code class="one-line">{path}</code>,
    <Tag>{change}</Tag>,
    <span class="end">
      {added > 0 && <span class="good">+{added}</span>}{" "}
      {removed > 0 && <span class="bad">−{removed}</span>}
    </span>,
  ];
  return (
    <Fold key={path} name={`file-${at}`} summary={summary} open={lines.length <= OPEN_UP_TO_LINES}>
      {lines.length > 0 && <div class="diff">{lines.map(showLine)}</div>}
      {note && <p class="quiet">{note}</p>}
    </Fold>
  );
}

/** A diff of two texts. Neither is the good one, so each line names its side, and no side is green. */
function TextDiff({ diff }: { diff: string }): VNode {
  const sideOf: Record<string, string> = { "-": "recorded", "+": "now" };
  const lines = diff.split("\n").map((line) => {
    const side = sideOf[line.charAt(0)];
    return (
      <div class={line.startsWith("+") ? "came" : undefined}>
        <small class="quiet">{side}</small>
        <span>{side ? line.slice(2) : line}</span>
      </div>
    );
  });
  return <div class="diff two-sides">{lines}</div>;
}

/** Why a session stopped. A divergence's message ends with its diff, which is shown with its sides named. */
export function StopReason({ text, diff }: { text: string; diff: string | undefined }): VNode {
  if (!diff || !text.includes(diff))
    return (
      <p class="prose">
        <Prose text={text} />
      </p>
    );
  return (
    <>
      <p class="prose">{text.replace(diff, "").trim()}</p>
      <div class="card">
        <TextDiff diff={diff} />
      </div>
    </>
  );
}

function showChange(change: SharedDrift, at: number): VNode {
  const { kind, where, finding, sessions } = change;
  const { turn, exchange, diff } = finding;
  const summary = [
    <strong>{where}</strong>,
    <Tag>{kind}</Tag>,
    <span class="quiet">{finding.summary}</span>,
    <a href={sessionLink(sessions[0], turn, exchange)}>from turn {turn}</a>,
    <span class="end quiet">{describeReach(change)}</span>,
  ];
  return (
    <Fold key={where + diff} name={`change-${at}`} open summary={summary}>
      <TextDiff diff={diff} />
    </Fold>
  );
}

/** `runId` is the run to accept. There is none for a session whose cassette would be refused. */
export function Drift({ drift, runId }: { drift: DriftSummary; runId?: string }): VNode | null {
  if (drift.changes.length === 0) return null;
  const accept = runId && acceptCommand(runId, drift);
  return (
    <Section title="Replay drift" aside={drift.versions.join(" ")}>
      <Some class="card drift" first={5} noun="change">
        {drift.changes.map(showChange)}
      </Some>
      <p class="footnote">{DRIFT_CAVEAT}</p>
      {accept && <Command label="If intended, accept" line={accept} />}
    </Section>
  );
}
