import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { SentRequest, SentRequests } from "../src/html/exchanges.ts";
import { clip, counted } from "../src/model/wording.ts";
import { FindingDiff } from "./diff.tsx";
import { useAddress } from "./navigation.ts";
import { Fold, Some } from "./parts.tsx";

const FIRST_SHOWN = 8;

export const exchangeAnchor = (turn: number | string, index: number | string): string =>
  `exchange-${turn}-${index}`;

function Text({ part: [label, text], place }: { part: Fact; place?: string }): VNode {
  const summary = (
    <>
      {place && <code class="place">{place}</code>}
      <strong>{label}</strong>
      <span class="quiet one-line">{clip(text, 200) || "none"}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      <pre>{text || "(empty)"}</pre>
    </Fold>
  );
}

function Request({ request, parts }: { request: SentRequest; parts: readonly Fact[] }): VNode {
  const { system, settings, remarks, tools, history, kept, changes } = request;
  const partAt = (position: number): Fact => parts[position] ?? ["", ""];
  const items = history.map((part, at) => (
    <Text key={at} part={partAt(part)} place={`history[${at}]`} />
  ));
  const keptRange = kept === 1 ? "history[0]" : `history[0] to [${kept - 1}]`;
  const group = (label: string, about: string, content: VNode[]): VNode => (
    <Fold
      summary={
        <>
          <strong>{label}</strong>
          <span class="quiet one-line">{about}</span>
        </>
      }
    >
      <div class="card">{content}</div>
    </Fold>
  );
  return (
    <>
      {changes
        .filter(([, diff]) => diff !== "")
        .map(([label, diff]) => (
          <div key={label}>
            <h4>{label}</h4>
            <FindingDiff diff={diff} sides={["before", "now"]} />
          </div>
        ))}
      <div class="card">
        <Text part={partAt(system)} />
        {group(
          counted(tools.length, "tool"),
          tools.map((tool) => partAt(tool)[0]).join(", "),
          tools.map((tool) => <Text key={tool} part={partAt(tool)} />),
        )}
        <Text part={partAt(settings)} />
        {kept > 0 && group(keptRange, "as in the request before", items.slice(0, kept))}
        {items.slice(kept)}
        {remarks !== undefined && <Text part={partAt(remarks)} />}
      </div>
    </>
  );
}

/** What the model was sent in one turn, numbered as messages cite it. */
export function Exchanges({ turn, sent }: { turn: number; sent: SentRequests }): VNode {
  const address = useAddress();
  const chosen = address.turn === `${turn}` ? Number(address.exchange) : Number.NaN;
  return (
    <div class="card exchanges">
      <Some
        items={sent.requests.filter((request) => request.turn === turn)}
        first={Math.max(FIRST_SHOWN, chosen + 1 || 0)}
        noun="exchange"
        show={(request) => (
          <Fold
            key={request.index}
            id={exchangeAnchor(turn, request.index)}
            open={request.index === chosen}
            summary={
              <>
                <strong>Exchange {request.index}</strong>
                <span class="quiet">
                  {request.changes.map(([label]) => label).join(", ") || "the first request"}
                </span>
                <span class="end quiet wide-only">{request.form}</span>
              </>
            }
          >
            <Request request={request} parts={sent.parts} />
          </Fold>
        )}
      />
    </div>
  );
}
