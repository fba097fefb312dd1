// The page's address is its whole state, so every place can be linked to, and reloading and Back work.
import type { SessionFilter } from "../src/content/session-filter.ts";

/** How the reader left a page. A link to another page takes none of it along. */
export interface PageState {
  /** How far it is scrolled: an element's id, and after a colon the pixels past it. */
  at?: string;
  /** Lists of ids: the folds that were opened and shut, and a list each time that more of it was asked for. */
  open?: string;
  shut?: string;
  more?: string;
  /** How many rows of the page's main list are shown. */
  rows?: string;
  /** The runs that are ticked. */
  picked?: string;
  /** Whose figures are charted. */
  suite?: string;
}

export interface Address extends SessionFilter, PageState {
  /** In `view`: a run, which is compared with `base` if there is one. */
  run?: string;
  base?: string;
  /** In `view`: what the trends are grouped by. */
  trends?: string;
  session?: string;
  /** A turn's number, or `end` for the final checks. */
  turn?: string;
  exchange?: string;
}

const FRESH: Record<keyof PageState, undefined> = {
  at: undefined,
  open: undefined,
  shut: undefined,
  more: undefined,
  rows: undefined,
  picked: undefined,
  suite: undefined,
};

let parsed: { hash: string; address: Address } | undefined;

/** The root draws everything again when it changes, so any component may read it. */
export function address(): Address {
  const { hash } = location;
  if (parsed?.hash !== hash) {
    const fields = [...new URLSearchParams(hash.slice(1))].filter(([, value]) => value);
    parsed = { hash, address: Object.fromEntries(fields) };
  }
  return parsed.address;
}

export const listIn = (field: string | undefined): string[] => field?.split(",") ?? [];

export function linkTo(to: Address): string {
  const fields = new URLSearchParams(Object.entries(to).filter(([, value]) => value));
  // Commas and colons are safe in a fragment. A bare `#` would scroll to the top.
  return `#${fields.toString().replace(/%2C|%3A/g, decodeURIComponent) || "overview"}`;
}

/** A link to the present address with some of its fields changed. */
export const linkWith = (changes: Address): string => linkTo({ ...address(), ...changes });

/** To a session, or to a turn or an exchange in it. With no id, it leads back to the list. */
export function sessionLink(
  id: string | undefined,
  turn?: number | null,
  exchange?: number,
): string {
  return linkWith({
    ...(id === address().session ? { at: undefined } : FRESH),
    session: id,
    turn: turn === null ? "end" : turn?.toString(),
    exchange: exchange?.toString(),
  });
}

/** To the page's list of sessions, with this filter in place of the present one. */
export function filterLink(filter: SessionFilter): string {
  const { run, base, open, shut, more, suite } = address();
  return linkTo({ run, base, open, shut, more, suite, ...filter, at: "sessions" });
}
