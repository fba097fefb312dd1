import { groupBy } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import { toneOf } from "../src/content/table.ts";
import type { FindingReport } from "../src/model/schema.ts";
import { counted } from "../src/model/wording.ts";
import {
  describeDiff,
  diffRequest,
  type ExchangePlace,
  type SentRequest,
  type SentRequests,
} from "../src/requests/diff.ts";
import { address } from "./address.ts";
import { Fold, Some } from "./folds.tsx";
import { Tag } from "./parts.tsx";
import { exchangeAnchor } from "./place.ts";
import { Request } from "./request.tsx";

const FIRST_SHOWN = 8;

export const findingsAt = (findings: readonly FindingReport[], { turn, index }: ExchangePlace) =>
  findings.filter((finding) => finding.turn === turn && finding.exchange === index);

interface Props {
  sent: SentRequests;
  /** All of the session's. */
  findings: readonly FindingReport[];
}

function Exchange({ sent, request, findings }: Props & { request: SentRequest }): VNode {
  const { turn, index, follows, aside, items, form } = request;
  const chosen = address();
  const own = findingsAt(findings, request);
  const summary = [
    <strong>Exchange {index}</strong>,
    aside && <Tag>{aside}</Tag>,
    <span class="quiet">
      {follows === undefined
        ? counted(items.length, "item")
        : describeDiff(diffRequest(sent, request))}
    </span>,
    groupBy(own, ({ rule }) => rule).map(([{ rule, severity }]) => (
      <Tag tone={toneOf(severity)}>{rule}</Tag>
    )),
    <span class="end quiet wide-only">{form}</span>,
  ];
  const isChosen = chosen.turn === `${turn}` && chosen.exchange === `${index}`;
  return (
    <Fold id={exchangeAnchor(turn, index)} class="exchange" open={isChosen} summary={summary}>
      <Request sent={sent} request={request} findings={own} />
    </Fold>
  );
}

/** What the model was sent in one turn, numbered as messages cite it. */
export function Exchanges({ turn, sent, findings }: Props & { turn: number }): VNode {
  const chosen = address();
  const marked = findings
    .filter((finding) => finding.turn === turn)
    .map(({ exchange }) => exchange);
  const wanted = chosen.turn === `${turn}` ? Number(chosen.exchange) || 0 : 0;
  return (
    <Some first={Math.max(FIRST_SHOWN - 1, wanted, ...marked) + 1} noun="exchange">
      {sent.requests
        .filter((request) => request.turn === turn)
        .map((request) => (
          <Exchange key={request.index} sent={sent} request={request} findings={findings} />
        ))}
    </Some>
  );
}
