import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { SentRequest, SentRequests } from "../src/html/exchanges.ts";
import { clip, counted } from "../src/model/wording.ts";
import { TextDiff } from "./diff.tsx";
import { useAddress } from "./navigation.ts";
import { Fold, Some } from "./parts.tsx";

const FIRST_SHOWN = 8;

export const exchangeAnchor = (turn: number | string, index: number | string): string =>
  `exchange-${turn}-${index}`;

/** A fold that is named by a fact, and by its `place` in the history if it has one. */
function fold([label, about]: Fact, content: VNode, place?: string): VNode {
  const summary = [
    place && <code class="place">{place}</code>,
    <strong>{label}</strong>,
    <span class="quiet one-line">{about}</span>,
  ];
  return <Fold summary={summary}>{content}</Fold>;
}

function Request({ request, parts }: { request: SentRequest; parts: readonly Fact[] }): VNode {
  const { system, settings, remarks, tools, history, kept, changes } = request;
  function part(position: number, place?: string): VNode {
    const [label, text] = parts[position] ?? ["", ""];
    return fold([label, clip(text, 200) || "none"], <pre>{text || "(empty)"}</pre>, place);
  }
  const group = (fact: Fact, content: VNode[]): VNode =>
    fold(fact, <div class="card">{content}</div>);
  const items = history.map((position, at) => part(position, `history[${at}]`));
  const keptRange = kept === 1 ? "history[0]" : `history[0] to [${kept - 1}]`;
  const toolNames = tools.map((tool) => parts[tool]?.[0]).join(", ");
  const toolParts = tools.map((tool) => part(tool));
  const edits = changes.filter(([, diff]) => diff !== "");
  return (
    <>
      {edits.map(([label, diff]) => (
        <div>
          <h4>{label}</h4>
          <TextDiff diff={diff} before="before" />
        </div>
      ))}
      <div class="card">
        {part(system)}
        {group([counted(tools.length, "tool"), toolNames], toolParts)}
        {part(settings)}
        {kept > 0 && group([keptRange, "as in the request before"], items.slice(0, kept))}
        {items.slice(kept)}
        {remarks !== undefined && part(remarks)}
      </div>
    </>
  );
}

/** What the model was sent in one turn, numbered as messages cite it. */
export function Exchanges({ turn, sent }: { turn: number; sent: SentRequests }): VNode {
  const address = useAddress();
  const chosen = address.turn === `${turn}` ? Number(address.exchange) : Number.NaN;
  function showRequest(request: SentRequest): VNode {
    const { index, changes, form } = request;
    const summary = [
      <strong>Exchange {index}</strong>,
      <span class="quiet">
        {changes.map(([label]) => label).join(", ") || "the first request"}
      </span>,
      <span class="end quiet wide-only">{form}</span>,
    ];
    return (
      <Fold key={index} id={exchangeAnchor(turn, index)} open={index === chosen} summary={summary}>
        <Request request={request} parts={sent.parts} />
      </Fold>
    );
  }
  return (
    <Some first={Math.max(FIRST_SHOWN, chosen + 1 || 0)} noun="exchange">
      {sent.requests.filter((request) => request.turn === turn).map(showRequest)}
    </Some>
  );
}
