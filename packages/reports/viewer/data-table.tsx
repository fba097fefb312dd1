import type { VNode } from "preact";
import type { Cell, Table } from "../src/content/table.ts";
import { NOT_RATED, NOTHING, UNKNOWN } from "../src/model/wording.ts";
import { filterLink, revealSessions, sessionLink } from "./navigation.ts";
import { Interval, Section, useSome } from "./parts.tsx";

const NO_VALUE = [NOTHING, UNKNOWN, NOT_RATED];

function Content({ cell }: { cell: Cell }): VNode {
  if (typeof cell === "string") {
    return <span class={NO_VALUE.includes(cell) ? "quiet" : undefined}>{cell}</span>;
  }
  const { text, tone, session, filter, rate } = cell;
  if (filter) {
    return (
      <a class={tone} href={filterLink(filter)} onClick={revealSessions}>
        {text}
      </a>
    );
  }
  if (session) {
    return (
      <a class={tone} href={sessionLink(session)}>
        {text}
      </a>
    );
  }
  return (
    <span class={rate ? "with-interval" : tone}>
      {rate && <Interval rate={rate} />}
      {text}
    </span>
  );
}

export function Head({ head, figures }: Pick<Table, "head" | "figures">): VNode {
  return (
    <thead>
      <tr>
        {head.map((text) => (
          <th key={text} scope="col" class={figures?.includes(text) ? "figure" : undefined}>
            {text}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function Rows({ head, figures, rows }: Pick<Table, "head" | "figures" | "rows">): VNode {
  const [shown, more] = useSome(rows, 12, "row");
  return (
    <div class="card">
      <div class="scroll">
        <table class="stacked">
          <Head head={head} figures={figures} />
          <tbody>
            {shown.map((row, nth) => (
              <tr key={nth}>
                {head.map((text, at) => (
                  <td
                    key={text}
                    class={figures?.includes(text) ? "figure" : undefined}
                    data-label={at > 0 ? text : undefined}
                  >
                    <Content cell={row[at] ?? ""} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </div>
  );
}

export function DataTable({ table }: { table: Table }): VNode {
  return (
    <Section title={table.title}>
      <Rows {...table} />
      {table.notes.map((note) => (
        <p key={note} class="footnote">
          {note}
        </p>
      ))}
    </Section>
  );
}
