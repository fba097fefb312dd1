import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { applyFilter } from "../src/content/session-filter.ts";
import type { SessionRow } from "../src/html/overview.ts";
import { type Address, reveal, useAddress } from "./navigation.ts";
import { Frame, Notes, type Parent } from "./parts.tsx";
import { LIST_KEYS, rowLink, SessionList } from "./session-list.tsx";
import { SessionPage } from "./session-page.tsx";

const isFiltered = ({ text, failures, group, check, first }: Address): boolean =>
  Boolean(text ?? failures ?? group ?? check ?? first);

/** Coming back from a session, the reader is where they left: at its row, if they came from the list. */
function useReturnPoint(
  open: string | undefined,
  last: string | undefined,
  address: Address,
): void {
  const left = useRef<{ top: number; fromList: boolean }>(undefined);
  useLayoutEffect(() => {
    if (open !== undefined) return;
    scrollTo(0, left.current?.top ?? 0);
    if (last !== undefined && left.current?.fromList !== false) rowLink(last)?.focus();
    else if (!left.current && isFiltered(address)) reveal("sessions");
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
  useReturnPoint(open?.id, last.current, address);
  if (open) {
    return (
      <SessionPage
        key={open.id}
        parent={title}
        runId={runId}
        at={sessions.indexOf(open)}
        row={open}
        among={rows.includes(open) ? rows : sessions}
      />
    );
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
      <Notes notes={address.session ? [`Run ${runId} has no session ${address.session}.`] : []} />
      {children}
      <SessionList rows={rows} total={sessions.length} address={address} including={last.current} />
    </Frame>
  );
}
