import type { VNode } from "preact";
import type { ComparedSuite } from "../src/compare/comparison.ts";
import {
  describeAnswer,
  describeChange,
  describeGrounds,
  headlineOf,
  methodNote,
  sideFacts,
  suiteLabel,
} from "../src/content/comparison.ts";
import { detailTables } from "../src/content/comparison-details.ts";
import { groupName } from "../src/content/session-filter.ts";
import { toneOf } from "../src/content/table.ts";
import type { ComparisonData } from "../src/html/overview.ts";
import { caveatsOf } from "../src/model/wording.ts";
import { DataTable, Head } from "./data-table.tsx";
import { Drift } from "./diff.tsx";
import { Rate } from "./grid.tsx";
import { filterLink, revealSessions, useAddress } from "./navigation.ts";
import { Facts, Headline, Notes, Section } from "./parts.tsx";
import { WithSessions } from "./sessions.tsx";

const ORDER = ["regressed", "improved", "too few repeats", "no difference detected"];

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function Row({ label, suite }: { label: string; suite: ComparedSuite }): VNode {
  const { counts, trials } = suite.next;
  const link = filterLink({
    group: groupName(suite.next),
    failures: counts.passed < trials ? "only" : undefined,
  });
  return (
    <tr>
      <th scope="row">
        <a href={link} onClick={revealSessions}>
          {label}
        </a>
      </th>
      <td data-label="Base">
        <Rate group={suite.base} />
      </td>
      <td data-label="New">
        <Rate group={suite.next} />
      </td>
      <td>
        <strong class={toneOf(suite.answer)}>{capitalized(suite.answer)}</strong>
        <p class="quiet">
          {[suite.difference && describeChange(suite), describeGrounds(suite)]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </td>
    </tr>
  );
}

export function ComparisonPage({
  data: { comparison, sessions },
}: {
  data: ComparisonData;
}): VNode {
  useAddress();
  const { answer, base, next, warnings } = comparison;
  const suites = comparison.suites.toSorted(
    (a, b) => ORDER.indexOf(a.answer) - ORDER.indexOf(b.answer),
  );
  return (
    <WithSessions title="Comparison" runId={next.runId} sessions={sessions}>
      <div class="hero">
        <Headline
          verdict={comparison.gates.every(({ met }) => met) ? answer : "failed"}
          title={capitalized(headlineOf(comparison))}
        >
          {[describeAnswer(comparison), ...caveatsOf(suites.map((suite) => suite.next))].map(
            (line) => (
              <p key={line}>{line}</p>
            ),
          )}
        </Headline>
      </div>
      <div class="sides">
        {Object.entries({ Base: base, New: next }).map(([name, run]) => (
          <div key={name} class="card">
            <h2>{name}</h2>
            <Facts facts={sideFacts(run)} layout="rows" />
          </div>
        ))}
      </div>
      <Notes notes={warnings} />
      <Section title="Suites">
        <div class="card scroll">
          <table class="grid stacked">
            <Head head={["Suite", "Base", "New", "Answer"]} />
            <tbody>
              {suites.map((suite) => (
                <Row
                  key={suiteLabel(comparison, suite)}
                  label={suiteLabel(comparison, suite)}
                  suite={suite}
                />
              ))}
            </tbody>
          </table>
        </div>
        {methodNote(comparison).map((note) => (
          <p key={note} class="footnote">
            {note}
          </p>
        ))}
      </Section>
      {detailTables(comparison).map((table) => (
        <DataTable key={table.title} table={table} />
      ))}
      <Drift drift={comparison.drift} runId={next.runId} />
      <p class="footnote">The sessions below are those of the new run.</p>
    </WithSessions>
  );
}
