import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import { applyFilter } from "../src/content/session-filter.ts";
import { toneOf } from "../src/content/table.ts";
import type { SessionRow } from "../src/html/overview.ts";
import { tokensOf } from "../src/model/sessions.ts";
import {
  describeSetup,
  formatCost,
  formatTime,
  formatTokens,
  whole,
} from "../src/model/wording.ts";
import { type Address, address, filterLink, linkWith, sessionLink } from "./address.ts";
import { useKeys } from "./events.ts";
import { More } from "./folds.tsx";
import { Frame } from "./frame.tsx";
import { describeOpen, useLive } from "./live.tsx";
import { Mark, Notes, type Parent, Prose, Search, Section, Tag } from "./parts.tsx";
import { amend, linkBack, useFocusOnReturn } from "./place.ts";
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

const rowLinks = (): HTMLElement[] => [
  ...document.querySelectorAll<HTMLElement>(".sessions .name > a"),
];

/** Moves the focus to the next or previous row. */
function moveFocus(step: 1 | -1): void {
  const links = rowLinks();
  const at = links.indexOf(document.activeElement as HTMLElement);
  links[Math.min(links.length - 1, Math.max(0, at + step))]?.focus();
}

/** The part of the filter that a link has set, which no field shows. */
function Narrowing({ group, check, first, trouble, agent, text, failures }: Address): VNode | null {
  const firstFailure =
    first && `first failing ${first === "end" ? "at the end" : `in turn ${first}`}`;
  const parts = [
    group,
    check && `not passing ${check}`,
    firstFailure,
    agent,
    trouble && `with the ${trouble}`,
  ].filter(Boolean);
  if (parts.length === 0) return null;
  return (
    <p class="narrowing">
      Only {parts.join(", ")}. <a href={filterLink({ text, failures })}>Show all</a>
    </p>
  );
}

function NameCell({ id, verdict, problem, tags, troubles }: SessionRow): VNode {
  const live = useLive().openSession(id);
  const open = verdict === "unfinished" ? live : undefined;
  const isToldByMark = verdict === "passed" || verdict === "failed";
  const remark = open ? describeOpen(open) : problem;
  return (
    <>
      <a href={sessionLink(id)}>{id}</a>
      {(isToldByMark ? tags : [open?.status ?? verdict, ...tags]).map((tag) => (
        <Tag>{tag}</Tag>
      ))}
      {remark && (
        <p class="quiet small one-line">
          <Prose text={remark} />
        </p>
      )}
      {troubles.named.length > 0 && (
        <p class="named row flow">
          {troubles.named.map((one) => (
            <Tag tone={toneOf(one.severity)}>{one.id}</Tag>
          ))}
        </p>
      )}
    </>
  );
}

const COLUMNS: Column<SessionRow>[] = [
  { head: "Session", span: 2, class: "lead", cell: ({ verdict }) => <Mark verdict={verdict} /> },
  { class: "name", cell: (row) => <NameCell {...row} /> },
  { head: "Agent and replies", label: "", cell: describeSetup },
  { head: "Checks", class: "figure", cell: ({ checks }) => checks },
  { head: "Tokens", class: "figure", cell: ({ usage }) => formatTokens(tokensOf(usage)) },
  { head: "Cost", class: "figure", cell: ({ usage }) => formatCost(usage.costUsd) },
  { head: "Time", class: "figure", cell: ({ usage }) => formatTime(usage.durationMs) },
];

interface ListProps {
  rows: readonly SessionRow[];
  total: number;
  address: Address;
  /** The session that the reader comes back from. Its row is shown, however far down it is, and has the focus. */
  including: string | undefined;
}

function SessionList({ rows, total, address, including }: ListProps): VNode {
  const needed = rows.findIndex(({ id }) => id === including) + 1;
  const shown = rows.slice(0, Math.max(Number(address.rows) || FIRST_ROWS, needed));
  const toggleFailures = (): void => amend({ failures: address.failures ? undefined : "only" });
  useFocusOnReturn(() => rowLinks().find((link) => link.textContent === including));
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
      <Search
        label="Filter sessions"
        placeholder="Filter: a rule, a check, turn 2, …"
        onEnter={() => moveFocus(1)}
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

interface Props extends Parent {
  /** Of the page that lists the sessions. */
  title: string;
  runId: string;
  sessions: readonly SessionRow[];
}

/** A page that ends with a list of sessions, or the one of them that the address names. */
export function WithSessions({ title, runId, sessions, children }: Props): VNode {
  const here = address();
  const rows = applyFilter(sessions, here);
  const open = sessions.find(({ id }) => id === here.session);
  const last = useRef<string>(undefined);
  last.current = open?.id ?? last.current;
  if (open) {
    const among = rows.includes(open) ? rows : sessions;
    const back = linkBack();
    return (
      <SessionPage key={open.id} row={open} {...{ parent: title, back, runId, sessions, among }} />
    );
  }
  const heading = (
    <>
      <span class="one-line">{title}</span>
      <a class="end link" href={linkWith({ at: "sessions" })}>
        Sessions
      </a>
    </>
  );
  return (
    <Frame title={heading} keys={LIST_KEYS}>
      <Notes notes={[here.session && `Run ${runId} has no session ${here.session}.`]} />
      {children}
      <SessionList rows={rows} total={sessions.length} address={here} including={last.current} />
    </Frame>
  );
}
