import type { VNode } from "preact";
import { acceptCommand, describeReach } from "../src/content/drift.ts";
import type { DiffLine, FileDiff } from "../src/html/diffs.ts";
import type { DriftSummary } from "../src/model/drift.ts";
import { DRIFT_CAVEAT } from "../src/model/wording.ts";
import { sessionLink } from "./navigation.ts";
import { Command, Fold, Section, Some } from "./parts.tsx";

const KINDS: Record<DiffLine[0], string> = {
  "+": "added",
  "-": "removed",
  " ": "same",
  "@": "gap",
};
const OPEN_UP_TO_LINES = 30;

function Lines({ lines }: { lines: readonly DiffLine[] }): VNode {
  return (
    <div class="diff">
      {lines.map(([mark, number, text], at) => (
        <div
          key={at}
          class={KINDS[mark]}
          data-line={number || ""}
          data-mark={mark === "@" ? "⋯" : mark}
        >
          <span>{text}</span>
        </div>
      ))}
    </div>
  );
}

export function ChangedFile({
  file: { path, change, added, removed, lines, note },
}: {
  file: FileDiff;
}): VNode {
  const summary = (
    <>
      <code class="one-line">{path}</code>
      <span class="tag">{change}</span>
      <span class="end">
        {added > 0 && <span class="good">+{added}</span>}{" "}
        {removed > 0 && <span class="bad">−{removed}</span>}
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={lines.length <= OPEN_UP_TO_LINES}>
      {lines.length > 0 && <Lines lines={lines} />}
      {note && <p class="quiet">{note}</p>}
    </Fold>
  );
}

/** A diff of two texts. Neither is the good one, so each line names its side, and no side is green. */
export function FindingDiff({
  diff,
  sides = ["recorded", "now"],
}: {
  diff: string;
  sides?: [before: string, after: string];
}): VNode {
  const sideOf: Record<string, string> = { "-": sides[0], "+": sides[1] };
  return (
    <div class="diff two-sides">
      {diff.split("\n").map((line, at) => {
        const side = sideOf[line.charAt(0)];
        return (
          <div key={at} class={line.startsWith("+") ? "now" : undefined}>
            <small>{side}</small>
            <span>{side ? line.slice(2) : line}</span>
          </div>
        );
      })}
    </div>
  );
}

/** Why a session stopped. A divergence's message ends with its diff, which is shown with its sides named. */
export function StopReason({ text, diff }: { text: string; diff: string | undefined }): VNode {
  if (!diff || !text.includes(diff)) return <p class="prose">{text}</p>;
  return (
    <>
      <p class="prose">{text.replace(diff, "").trim()}</p>
      <div class="card">
        <FindingDiff diff={diff} />
      </div>
    </>
  );
}

export function Drift({
  drift: { changes, versions },
  runId,
}: {
  drift: DriftSummary;
  /** The run to accept. None for a session whose cassette would be refused. */
  runId: string | undefined;
}): VNode | null {
  if (changes.length === 0) return null;
  return (
    <Section title="Replay drift" aside={<span class="quiet prose">{versions.join(" ")}</span>}>
      <div class="card drift">
        <Some
          items={changes}
          first={5}
          noun="change"
          show={(change) => {
            const { kind, where, finding, sessions } = change;
            const summary = (
              <>
                <strong>{where}</strong>
                <span class="tag">{kind}</span>
                <span class="quiet">{finding.summary}</span>
                <a href={sessionLink(sessions[0], finding.turn, finding.exchange)}>
                  from turn {finding.turn}
                </a>
                <span class="end quiet">{describeReach(change)}</span>
              </>
            );
            return (
              <Fold key={where + finding.diff} open summary={summary}>
                <FindingDiff diff={finding.diff} />
              </Fold>
            );
          }}
        />
      </div>
      <p class="footnote">{DRIFT_CAVEAT}</p>
      {runId && <Command label="If intended, accept" line={acceptCommand(runId)} />}
    </Section>
  );
}
