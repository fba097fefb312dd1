import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import { applyFilter } from "../src/content/session-filter.ts";
import type { SessionRow } from "../src/html/overview.ts";
import { tokensOf } from "../src/model/sessions.ts";
import {
  describeSetup,
  formatCost,
  formatTime,
  formatTokens,
  whole,
} from "../src/model/wording.ts";
import { Frame } from "./frame.tsx";
import {
  type Address,
  amend,
  filterLink,
  reveal,
  sessionLink,
  useAddress,
  useKeys,
} from "./navigation.ts";
import { Mark, More, Notes, type Parent, Section, Tag } from "./parts.tsx";
import { SessionPage } from "./session-page.tsx";
import { type Column, Table } from "./table.tsx";

const FIRST_ROWS = 25;

const LIST_KEYS: Fact[] = [
  ["j", "next"],
  ["k", "previous"],
  ["Enter", "open"],
  ["f", "failures only"],
  ["/", "filter"],
];

const rowLinks = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(".sessions a")];

/** Moves the focus to the next or previous row. */
function moveFocus(step: 1 | -1): void {
  const links = rowLinks();
  const at = links.indexOf(document.activeElement as HTMLElement);
  links[Math.min(links.length - 1, Math.max(0, at + step))]?.focus();
}

/** The part of the filter that a link has set, which no field shows. */
function Narrowing({ group, check, first, text, failures }: Address): VNode | null {
  const firstFailure =
    first && `first failing ${first === "end" ? "at the end" : `in turn ${first}`}`;
  const parts = [group, check && `not passing ${check}`, firstFailure].filter(Boolean);
  if (parts.length === 0) return null;
  return (
    <p class="narrowing">
      Only {parts.join(", ")}. <a href={filterLink({ text, failures })}>Show all</a>
    </p>
  );
}

function nameCell({ id, verdict, problem, tags }: SessionRow): VNode {
  const isToldByMark = verdict === "passed" || verdict === "failed";
  return (
    <>
      <a href={sessionLink(id)}>{id}</a>
      {(isToldByMark ? tags : [verdict, ...tags]).map((tag) => (
        <Tag>{tag}</Tag>
      ))}
      {problem && <p class="quiet small one-line">{problem}</p>}
    </>
  );
}

const COLUMNS: Column<SessionRow>[] = [
  { head: "Session", span: 2, class: "lead", cell: ({ verdict }) => <Mark verdict={verdict} /> },
  { class: "name", cell: nameCell },
  { head: "Agent and replies", label: "", cell: describeSetup },
  { head: "Checks", class: "figure", cell: ({ checks }) => checks },
  { head: "Tokens", class: "figure", cell: ({ usage }) => formatTokens(tokensOf(usage)) },
  { head: "Cost", class: "figure", cell: ({ usage }) => formatCost(usage.costUsd) },
  { head: "Time", class: "figure", cell: ({ usage }) => formatTime(usage.durationMs) },
];

/** Enter goes on to the first row. Esc leaves the field and keeps its text, which a browser would clear. */
function leaveField(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  event.currentTarget.blur();
  if (event.key === "Enter") moveFocus(1);
}

interface ListProps {
  rows: readonly SessionRow[];
  total: number;
  address: Address;
  /** A session whose row must be shown, however far down it is. */
  including: string | undefined;
}

function SessionList({ rows, total, address, including }: ListProps): VNode {
  const needed = rows.findIndex(({ id }) => id === including) + 1;
  const shown = rows.slice(0, Math.max(Number(address.rows) || FIRST_ROWS, needed));
  const toggleFailures = (): void => amend({ failures: address.failures ? undefined : "only" });
  useKeys({
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    "/": () => document.getElementById("search")?.focus(),
    f() {
      toggleFailures();
      document.getElementById("failures-only")?.focus();
    },
  });
  const controls = (
    <div class="controls row flow">
      <output class="quiet">
        {rows.length < total && `${whole(rows.length)} of `}
        {whole(total)}
      </output>
      <label class="row">
        <input
          id="failures-only"
          type="checkbox"
          checked={Boolean(address.failures)}
          onChange={toggleFailures}
        />{" "}
        Failures only
      </label>
      <input
        id="search"
        type="search"
        placeholder="Filter: a check, turn 2, …"
        aria-label="Filter sessions"
        value={address.text ?? ""}
        onInput={({ currentTarget }) => amend({ text: currentTarget.value })}
        onKeyDown={leaveField}
      />
    </div>
  );
  return (
    <Section title="Sessions" aside={controls}>
      <Narrowing {...address} />
      <Table class="sessions" rows={shown} columns={COLUMNS} keyOf={({ id }) => id}>
        {rows.length === 0 && <p class="empty">No session matches.</p>}
        <More shown={shown.length} total={rows.length} noun="session" />
      </Table>
    </Section>
  );
}

/** Coming back from a session, the reader is where they left: at its row, if they came from the list. */
function useReturnPoint(open: string | undefined, last: string | undefined): void {
  const { text, failures, group, check, first } = useAddress();
  const isFiltered = Boolean(text ?? failures ?? group ?? check ?? first);
  const left = useRef<{ top: number; fromList: boolean }>(undefined);
  useLayoutEffect(() => {
    if (open !== undefined) return;
    scrollTo(0, left.current?.top ?? 0);
    const row = rowLinks().find((link) => link.textContent === last);
    if (last !== undefined && left.current?.fromList !== false) row?.focus();
    else if (!left.current && isFiltered) reveal("sessions");
    const remember = ({ target }: Event): void => {
      left.current = { top: scrollY, fromList: (target as Element).closest(".sessions") !== null };
    };
    addEventListener("click", remember);
    return () => removeEventListener("click", remember);
  }, [open]);
}

interface Props extends Parent {
  /** Of the page that lists the sessions. */
  title: string;
  runId: string;
  sessions: readonly SessionRow[];
}

/** A page that ends with a list of sessions, or the one of them that the address names. */
export function WithSessions({ title, runId, sessions, children }: Props): VNode {
  const address = useAddress();
  const rows = applyFilter(sessions, address);
  const open = sessions.find(({ id }) => id === address.session);
  const last = useRef<string>(undefined);
  last.current = open?.id ?? last.current;
  useReturnPoint(open?.id, last.current);
  if (open) {
    const among = rows.includes(open) ? rows : sessions;
    const place = { parent: title, runId, at: sessions.indexOf(open), among };
    return <SessionPage key={open.id} row={open} {...place} />;
  }
  const heading = (
    <>
      <span class="one-line">{title}</span>
      <button type="button" class="end link" onClick={() => reveal("sessions")}>
        Sessions
      </button>
    </>
  );
  return (
    <Frame title={heading} keys={LIST_KEYS}>
      <Notes notes={[address.session && `Run ${runId} has no session ${address.session}.`]} />
      {children}
      <SessionList rows={rows} total={sessions.length} address={address} including={last.current} />
    </Frame>
  );
}
