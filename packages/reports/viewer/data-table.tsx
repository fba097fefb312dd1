import type { VNode } from "preact";
import { type Cell, type Table, textOf } from "../src/content/table.ts";
import { filterLink, revealSessions, sessionLink } from "./navigation.ts";
import { Interval, Section, useSome } from "./parts.tsx";

const FIGURE = /^[<>$]?[\d.,/]+(%|k|M|ms|s|[hm\ds]*| (of|in) \d+)$/;
const BLANK = /^(–|unknown|none ran)$/;

function Content({ cell }: { cell: Cell }): VNode {
  if (typeof cell === "string") {
    return <span class={/^(–|unknown|not rated)$/.test(cell) ? "quiet" : undefined}>{cell}</span>;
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

export function Rows({
  head,
  rows,
  first = 12,
}: Pick<Table, "head" | "rows"> & { first?: number }): VNode {
  const [shown, more] = useSome(rows, first, "row");
  const alignments = head.map((_, at) => {
    const texts = rows.map((row) => textOf(row[at] ?? ""));
    return at > 0 &&
      texts.some((text) => FIGURE.test(text)) &&
      texts.every((text) => FIGURE.test(text) || BLANK.test(text))
      ? "figure"
      : undefined;
  });
  return (
    <div class="card">
      <div class="scroll">
        <table class="stacked">
          <thead>
            <tr>
              {head.map((text, at) => (
                <th key={text} scope="col" class={alignments[at]}>
                  {text}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, nth) => (
              <tr key={nth}>
                {row.map((cell, at) => (
                  <td
                    key={head[at]}
                    class={alignments[at]}
                    data-label={at > 0 ? head[at] : undefined}
                  >
                    <Content cell={cell} />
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
      <Rows head={table.head} rows={table.rows} />
      {table.notes.map((note) => (
        <p key={note} class="footnote">
          {note}
        </p>
      ))}
    </Section>
  );
}
