import type { VNode } from "preact";
import type { ComparedSuite, Comparison } from "../src/compare/comparison.ts";
import {
  describeAnswer,
  describeChange,
  describeGrounds,
  detailTables,
  methodNote,
  sideFacts,
  suiteLabel,
} from "../src/content/comparison.ts";
import { toneOf } from "../src/content/table.ts";
import { caveatsOf } from "../src/model/wording.ts";
import { DataTable } from "./data-table.tsx";
import { Rate } from "./grid.tsx";
import { Facts, Frame, Headline, Notes, Section } from "./parts.tsx";

const ORDER = ["regressed", "improved", "too few repeats", "no difference detected"];

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function Row({ label, suite }: { label: string; suite: ComparedSuite }): VNode {
  return (
    <tr>
      <th scope="row">{label}</th>
      <td>
        <Rate group={suite.base} />
      </td>
      <td>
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

export function ComparisonPage({ comparison }: { comparison: Comparison }): VNode {
  const { answer, base, next, warnings } = comparison;
  const suites = comparison.suites.toSorted(
    (a, b) => ORDER.indexOf(a.answer) - ORDER.indexOf(b.answer),
  );
  return (
    <Frame title="Comparison" keys={[]}>
      <div class="hero">
        <Headline verdict={answer} title={capitalized(answer)}>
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
          <table class="grid">
            <thead>
              <tr>
                {["Suite", "Base", "New", "Answer"].map((head) => (
                  <th key={head} scope="col">
                    {head}
                  </th>
                ))}
              </tr>
            </thead>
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
    </Frame>
  );
}
