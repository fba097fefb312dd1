import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { SessionRow } from "../src/html/overview.ts";
import { tokensOf } from "../src/model/sessions.ts";
import {
  describeSetup,
  formatCost,
  formatTime,
  formatTokens,
  whole,
} from "../src/model/wording.ts";
import { type Address, amend, filterLink, moveFocus, sessionLink, useKeys } from "./navigation.ts";
import { Mark, More, Section } from "./parts.tsx";

const ROW_LINKS = ".sessions a";
const FIRST_ROWS = 25;

export const LIST_KEYS: Fact[] = [
  ["j", "next"],
  ["k", "previous"],
  ["Enter", "open"],
  ["f", "failures only"],
  ["/", "filter"],
];

export const rowLink = (id: string): HTMLElement | undefined =>
  [...document.querySelectorAll<HTMLElement>(ROW_LINKS)].find((link) => link.textContent === id);

/** The part of the filter that a link has set, which no field shows. */
function Narrowing({
  address: { group, check, first, text, failures },
}: {
  address: Address;
}): VNode | null {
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

function Row({ row }: { row: SessionRow }): VNode {
  const { id, verdict, problem, checks, usage, tags } = row;
  return (
    <tr>
      <td class="lead">
        <Mark verdict={verdict} />
      </td>
      <td class="name">
        <a href={sessionLink(id)}>{id}</a>
        {[...(verdict === "passed" || verdict === "failed" ? [] : [verdict]), ...tags].map(
          (tag) => (
            <span key={tag} class="tag">
              {tag}
            </span>
          ),
        )}
        {problem && <p class="quiet one-line">{problem}</p>}
      </td>
      <td>{describeSetup(row)}</td>
      <td class="figure" data-label="Checks">
        {checks}
      </td>
      <td class="figure" data-label="Tokens">
        {formatTokens(tokensOf(usage))}
      </td>
      <td class="figure" data-label="Cost">
        {formatCost(usage.costUsd)}
      </td>
      <td class="figure" data-label="Time">
        {formatTime(usage.durationMs)}
      </td>
    </tr>
  );
}

/** Enter goes on to the first row. Esc leaves the field and keeps its text, which a browser would clear. */
function leaveField(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  event.currentTarget.blur();
  if (event.key === "Enter") moveFocus(ROW_LINKS, 1);
}

interface Props {
  rows: readonly SessionRow[];
  total: number;
  address: Address;
  /** A session whose row must be shown, however far down it is. */
  including: string | undefined;
}

export function SessionList({ rows, total, address, including }: Props): VNode {
  const needed = rows.findIndex(({ id }) => id === including) + 1;
  const shown = rows.slice(0, Math.max(Number(address.rows) || FIRST_ROWS, needed));
  const toggleFailures = (): void => amend({ failures: address.failures ? undefined : "only" });
  useKeys({
    j: () => moveFocus(ROW_LINKS, 1),
    k: () => moveFocus(ROW_LINKS, -1),
    "/": () => document.getElementById("search")?.focus(),
    f() {
      toggleFailures();
      document.getElementById("failures-only")?.focus();
    },
  });
  const controls = (
    <div class="controls">
      <output class="quiet">
        {rows.length < total && `${whole(rows.length)} of `}
        {whole(total)}
      </output>
      <label>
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
      <Narrowing address={address} />
      <div class="card">
        <div class="scroll">
          <table class="sessions stacked">
            <thead>
              <tr>
                <th scope="col" colSpan={2}>
                  Session
                </th>
                <th scope="col">Agent and replies</th>
                {["Checks", "Tokens", "Cost", "Time"].map((head) => (
                  <th key={head} scope="col" class="figure">
                    {head}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row) => (
                <Row key={row.id} row={row} />
              ))}
            </tbody>
          </table>
        </div>
        {rows.length === 0 && <p class="empty">No session matches.</p>}
        <More
          shown={shown.length}
          total={rows.length}
          noun="session"
          onMore={(limit) => amend({ rows: `${limit}` })}
        />
      </div>
    </Section>
  );
}
