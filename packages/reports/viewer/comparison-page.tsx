import type { VNode } from "preact";
import type { ComparedSuite, Comparison } from "../src/compare/comparison.ts";
import {
  describeAnswer,
  describeChange,
  describeGrounds,
  detailTables,
  headlineOf,
  methodNote,
  sideFacts,
  suiteLabel,
} from "../src/compare/wording.ts";
import { toneOf } from "../src/content/table.ts";
import type { ComparisonData } from "../src/html/overview.ts";
import { caveatsOf, groupName } from "../src/model/wording.ts";
import { linkTo } from "./address.ts";
import { Drift } from "./diff.tsx";
import { Frame, Hero } from "./frame.tsx";
import { Rate } from "./grid.tsx";
import { useLive } from "./live.tsx";
import { capitalized, dotted, Facts, Notes, Section } from "./parts.tsx";
import { WithSessions } from "./sessions.tsx";
import { type Column, Content, Table, tableSection } from "./table.tsx";

const ORDER = ["regressed", "improved", "too few repeats", "no difference detected"];

function suiteCell(comparison: Comparison, suite: ComparedSuite): VNode {
  const { counts, trials } = suite.next;
  const failures = counts.passed < trials ? "only" : undefined;
  const filter = { group: groupName(suite.next), failures };
  return <Content cell={{ text: suiteLabel(comparison, suite), filter }} />;
}

const answerCell = (suite: ComparedSuite): VNode[] => [
  <strong class={toneOf(suite.answer)}>{capitalized(suite.answer)}</strong>,
  <p class="quiet">{dotted(suite.difference && describeChange(suite), describeGrounds(suite))}</p>,
];

export function ComparisonPage({ comparison, sessions }: ComparisonData): VNode {
  const { answer, base, next, gates } = comparison;
  const suites = comparison.suites.toSorted(
    (a, b) => ORDER.indexOf(a.answer) - ORDER.indexOf(b.answer),
  );
  const columns: Column<ComparedSuite>[] = [
    { head: "Suite", isRowHead: true, cell: (suite) => suiteCell(comparison, suite) },
    { head: "Base", cell: (suite) => <Rate group={suite.base} /> },
    { head: "New", cell: (suite) => <Rate group={suite.next} /> },
    { head: "Answer", label: "", cell: answerCell },
  ];
  return (
    <WithSessions title="Comparison" runId={next.runId} sessions={sessions}>
      <Hero
        verdict={gates.every(({ met }) => met) ? answer : "failed"}
        title={capitalized(headlineOf(comparison))}
        lines={[describeAnswer(comparison), ...caveatsOf(suites.map((suite) => suite.next))]}
      />
      <div class="sides">
        {Object.entries({ Base: base, New: next }).map(([name, run]) => (
          <div class="card stack">
            <h2>{name}</h2>
            <Facts facts={sideFacts(run)} />
          </div>
        ))}
      </div>
      <Notes notes={comparison.warnings} />
      <Section title="Suites" notes={methodNote(comparison)}>
        <Table class="grid" rows={suites} columns={columns} />
      </Section>
      {detailTables(comparison).map(tableSection)}
      <Drift drift={comparison.drift} runId={next.runId} />
      <p class="footnote">The sessions below are those of the new run.</p>
    </WithSessions>
  );
}

/** Half a run would give a wrong answer, so there is none until both have ended. */
export function ComparisonToCome(): VNode {
  const { runs } = useLive();
  const lines = ["The comparison appears here once both runs have ended."];
  return (
    <Frame title="Comparison">
      <Hero verdict="unfinished" title="Waiting for the runs to end" lines={lines} />
      <div class="sides">
        {runs.map(({ id, tally }, at) => (
          <div class="card stack">
            <h2>{at === 0 ? "Base" : "New"}</h2>
            <a href={linkTo({ run: id })}>{id}</a>
            <p class="quiet">{tally}</p>
          </div>
        ))}
      </div>
    </Frame>
  );
}
