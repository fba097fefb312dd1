import type { VNode } from "preact";
import { nameSessions, type SharedDrift } from "../src/content/head.ts";
import type { DiffLine, FileDiff } from "../src/html/diffs.ts";
import { DRIFT_CAVEAT } from "../src/model/wording.ts";
import { Fold, Section, Some } from "./parts.tsx";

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

/** A replay finding's diff: `-` was recorded, and `+` came today. */
export function FindingDiff({ diff }: { diff: string }): VNode {
  const lines = diff.split("\n").map((line): DiffLine => {
    const mark = line[0];
    return mark === "+" || mark === "-" ? [mark, 0, line.slice(2)] : [" ", 0, line];
  });
  return <Lines lines={lines} />;
}

export function Drift({ drift }: { drift: readonly SharedDrift[] }): VNode | null {
  if (drift.length === 0) return null;
  return (
    <Section title="Replay drift">
      <div class="card">
        <Some
          items={drift}
          first={5}
          noun="finding"
          show={({ finding: { field, turn, summary, diff }, sessions }) => (
            <Fold
              key={field + diff}
              open
              summary={
                <>
                  <strong>{field}</strong>
                  <span class="quiet one-line">
                    from turn {turn}: {summary}
                  </span>
                  <span class="end quiet">{nameSessions(sessions)}</span>
                </>
              }
            >
              <FindingDiff diff={diff} />
            </Fold>
          )}
        />
      </div>
      <p class="footnote">{DRIFT_CAVEAT}</p>
    </Section>
  );
}
