import { useLayoutEffect, useState } from "preact/hooks";
import type { SessionFilter } from "../src/content/session-filter.ts";

/** The page's address is its whole state, so every place can be linked to, and reloading and Back work. */
export interface Address extends SessionFilter {
  /** In `view`: a run, which is compared with `base` if there is one. */
  run?: string;
  base?: string;
  /** In `view`: what the trends are grouped by, and their suite. */
  trends?: string;
  suite?: string;
  /** How much of a long list is shown. */
  rows?: string;
  session?: string;
  /** A turn's number, or `end` for the final checks. */
  turn?: string;
  exchange?: string;
}

const currentAddress = (): Address =>
  Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));

export function linkTo(address: Address): string {
  const fields = new URLSearchParams(Object.entries(address).filter(([, value]) => value));
  // A bare `#` would scroll to the top.
  return `#${fields.toString() || "overview"}`;
}

/** A link to the present address with some of its fields changed. */
const linkWith = (changes: Address): string => linkTo({ ...currentAddress(), ...changes });

/** To a session, or to a turn or an exchange in it. With no id, it leads back to the list. */
export function sessionLink(
  id: string | undefined,
  turn?: number | null,
  exchange?: number,
): string {
  return linkWith({
    session: id,
    turn: turn === null ? "end" : turn?.toString(),
    exchange: exchange?.toString(),
  });
}

/** To the page's list of sessions, with this filter in place of the present one. */
export function filterLink(filter: SessionFilter): string {
  const { run, base, session, turn, exchange } = currentAddress();
  return linkTo({ run, base, session, turn, exchange, ...filter });
}

/** Changes the address without a step for Back to undo. */
export function amend(changes: Address): void {
  location.replace(linkWith(changes));
  // The browser's own event comes too late for a field that is being typed in.
  dispatchEvent(new Event("hashchange"));
}

/** What `read` gives now. The component is drawn again when an `event` of the window changes that. */
export function useFollowed<T>(event: keyof WindowEventMap, read: () => T): T {
  const [, setSeen] = useState(read);
  useLayoutEffect(() => {
    const follow = (): void => setSeen(read());
    follow();
    addEventListener(event, follow);
    return () => removeEventListener(event, follow);
  });
  return read();
}

export function useAddress(): Address {
  useFollowed("hashchange", () => location.hash);
  return currentAddress();
}

/** Single keys. In a field, they are typed as usual. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const act = (event: KeyboardEvent): void => {
      const isTyping =
        event.target instanceof HTMLElement && event.target.matches("input[type=search], select");
      const action = actions[event.key];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  });
}

export function reveal(id: string): void {
  const element = document.getElementById(id);
  element?.scrollIntoView();
  element?.focus({ preventScroll: true });
}

/** For a link to a list of sessions. The address may stay as it is, so the click itself must scroll. */
export function revealSessions(): void {
  requestAnimationFrame(() => reveal("sessions"));
}
