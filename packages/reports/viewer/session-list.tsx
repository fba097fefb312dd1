import type { VNode } from "preact";
import type { SessionRow } from "../src/html/overview.ts";
import { hasPassed, tokensOf } from "../src/model/sessions.ts";
import {
  describeSetup,
  formatCost,
  formatTime,
  formatTokens,
  whole,
} from "../src/model/wording.ts";
import { moveFocus, sessionLink, useKeys } from "./navigation.ts";
import { Mark, Section, useSome } from "./parts.tsx";

const ROW_LINKS = ".sessions a";

export interface Filter {
  failuresOnly: boolean;
  text: string;
}

export function applyFilter(
  rows: readonly SessionRow[],
  { failuresOnly, text }: Filter,
): SessionRow[] {
  const words = text.toLowerCase().split(/\s+/);
  return rows.filter((row) => {
    const about = [row.id, describeSetup(row), row.verdict, row.problem, ...row.tags]
      .join(" ")
      .toLowerCase();
    return !(failuresOnly && hasPassed(row)) && words.every((word) => about.includes(word));
  });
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
      <td class="figure">{checks}</td>
      <td class="figure">{formatTokens(tokensOf(usage))}</td>
      <td class="figure">{formatCost(usage.costUsd)}</td>
      <td class="figure">{formatTime(usage.durationMs)}</td>
    </tr>
  );
}

interface Props {
  rows: readonly SessionRow[];
  total: number;
  filter: Filter;
  onFilter(filter: Filter): void;
}

export function SessionList({ rows, total, filter, onFilter }: Props): VNode {
  const [shown, more] = useSome(rows, 25, "session");
  const toggleFailures = (): void => onFilter({ ...filter, failuresOnly: !filter.failuresOnly });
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
          checked={filter.failuresOnly}
          onChange={toggleFailures}
        />{" "}
        Failures only
      </label>
      <input
        id="search"
        type="search"
        placeholder="Filter"
        aria-label="Filter sessions"
        value={filter.text}
        onInput={({ currentTarget }) => onFilter({ ...filter, text: currentTarget.value })}
        onKeyUp={({ key }) => key === "Enter" && moveFocus(ROW_LINKS, 1)}
      />
    </div>
  );
  return (
    <Section title="Sessions" aside={controls}>
      <div class="card">
        <div class="scroll">
          <table class="sessions">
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
        {more}
      </div>
    </Section>
  );
}
