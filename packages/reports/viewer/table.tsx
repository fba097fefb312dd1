import type { ComponentChildren, VNode } from "preact";
import type { Cell, Table as TableData } from "../src/content/table.ts";
import { NOT_RATED, NOTHING, UNKNOWN } from "../src/model/wording.ts";
import { filterLink, sessionLink } from "./address.ts";
import { useSome } from "./folds.tsx";
import { Interval, type Parent, Section } from "./parts.tsx";

export interface Column<Row> {
  /** Without one, it is under the head before it, which has a `span`. */
  head?: string | VNode;
  span?: number;
  /** What names its cells in a narrow window, if not its head. The first column's are never named. */
  label?: string;
  class?: string;
  isRowHead?: boolean;
  cell(row: Row): ComponentChildren;
}

interface Props<Row> extends Parent {
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  class?: string;
  /** How many rows are shown at first; all by default. */
  first?: number;
  /** For rows that come and go, so that the focus stays with its row. */
  keyOf?(row: Row): string;
}

/** A card with a table, and the children below it. */
export function Table<Row>(props: Props<Row>): VNode {
  const { rows, columns, class: look = "", first = rows.length, keyOf, children } = props;
  const [shown, more] = useSome(rows, first, "row");
  const heads = columns
    .filter(({ head }) => head !== undefined)
    .map(({ head, span, class: kind }) => (
      <th scope="col" colSpan={span} class={kind}>
        {head}
      </th>
    ));
  const cellsOf = (row: Row): VNode[] =>
    columns.map(({ head, label = head, class: kind, isRowHead, cell }, at) => {
      if (isRowHead) return <th scope="row">{cell(row)}</th>;
      return (
        <td class={kind} data-label={at > 0 && label ? label : undefined}>
          {cell(row)}
        </td>
      );
    });
  return (
    <div class="card">
      <div class="scroll">
        <table class={`stacked ${look}`}>
          <thead>
            <tr>{heads}</tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr key={keyOf?.(row)}>{cellsOf(row)}</tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
      {children}
    </div>
  );
}

const NO_VALUE = [NOTHING, UNKNOWN, NOT_RATED];

export function Content({ cell }: { cell: Cell }): VNode {
  if (typeof cell === "string") {
    return <span class={NO_VALUE.includes(cell) ? "quiet" : undefined}>{cell}</span>;
  }
  const { text, tone, session, filter, rate } = cell;
  if (filter || session) {
    const link = filter ? filterLink(filter) : sessionLink(session);
    return (
      <a class={tone} href={link}>
        {text}
      </a>
    );
  }
  return (
    <span class={rate ? "with-interval row" : tone}>
      {rate && <Interval rate={rate} />}
      {text}
    </span>
  );
}

export function Rows({ head, figures, rows }: Pick<TableData, "head" | "figures" | "rows">): VNode {
  const columns = head.map((text, at) => ({
    head: text,
    class: figures?.includes(text) ? "figure" : undefined,
    cell: (row: Cell[]) => <Content cell={row[at] ?? ""} />,
  }));
  return <Table rows={rows} columns={columns} first={12} />;
}

export function tableSection(table: TableData): VNode {
  return (
    <Section key={table.title} title={table.title} notes={table.notes}>
      <Rows {...table} />
    </Section>
  );
}
