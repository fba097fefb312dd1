// Keeps the window and the address at one place: arriving scrolls the window, and scrolling amends the address.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { isFiltered } from "../src/content/session-filter.ts";
import { type Address, address, linkTo, linkWith, sessionLink } from "./address.ts";

const TOP = "top";
const AMENDED = "amended";
/** Browsers limit how often a page may change its address. */
const SAVE_AFTER_MS = 200;

export const exchangeAnchor = (turn: number | string, index: number | string): string =>
  `exchange-${turn}-${index}`;

/** From arriving until the reader moves: a page that is still loading goes on being scrolled to its place. */
let arrival: { top?: number; focused?: HTMLElement } | undefined = {};
/** The latest address that named no session. */
let lastList: Address | undefined;
let pendingSave: ReturnType<typeof setTimeout> | undefined;

/** The line below the bar, in pixels from the window's top. */
const readingLine = (): number =>
  Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);

/** How far the window is scrolled when the element is at that line. */
const scrollTopOf = (element: Element): number =>
  Math.round(scrollY + element.getBoundingClientRect().top - readingLine());

/** The ids that an address leads to if it does not say how far it is scrolled, the most exact first. */
function targetsOf(to: Address): string[] {
  const { session, turn, exchange } = to;
  if (turn === undefined) return session === undefined && isFiltered(to) ? ["sessions"] : [];
  return exchange === undefined
    ? [`turn-${turn}`]
    : [exchangeAnchor(turn, exchange), `turn-${turn}`];
}

/** How far the window is scrolled, as a field of that address. */
function placeIn(to: Address): string | undefined {
  if (scrollY === 0) return targetsOf(to).length > 0 ? TOP : undefined;
  const line = readingLine();
  const anchors = [...document.querySelectorAll("main :is(section, article, details)[id]")];
  const anchor = anchors.findLast((one) => one.getBoundingClientRect().top <= line + 1);
  if (!anchor) return `${TOP}:${Math.round(scrollY)}`;
  return `${anchor.id}:${Math.round(scrollY) - scrollTopOf(anchor)}`;
}

function keepPlace(): void {
  if (!arrival) return;
  const [id, past] = address().at?.split(":") ?? [];
  const wanted = [...(id ? [id] : targetsOf(address())), TOP];
  const target = wanted.map((one) => document.getElementById(one)).find(Boolean);
  const top = target && target.id !== TOP ? scrollTopOf(target) : 0;
  scrollTo(0, top + (Number(past) || 0));
  arrival.top = scrollY;
  // A link leads the keyboard to its target too. A page that was only scrolled has none.
  if (!target || target === arrival.focused || past !== undefined) return;
  arrival.focused = target;
  target.focus({ preventScroll: true });
}

function rememberList(): void {
  if (!address().session) lastList = address();
}

function write(changes: Address): void {
  clearTimeout(pendingSave);
  history.replaceState(null, "", linkWith(changes));
  rememberList();
}

/** From a session to its run, as the reader left that. */
export function linkBack(): string {
  const { run, base } = address();
  const isOfThisRun = lastList?.run === run && lastList?.base === base;
  return lastList && isOfThisRun ? linkTo(lastList) : sessionLink(undefined);
}

function writeWithPlace(changes: Address = {}): void {
  write({ ...changes, at: placeIn({ ...address(), ...changes }) });
}

function noteScroll(): void {
  if (scrollY === arrival?.top) return;
  arrival = undefined;
  clearTimeout(pendingSave);
  pendingSave = setTimeout(() => writeWithPlace(), SAVE_AFTER_MS);
}

/** The reader may be about to leave. */
function saveAtOnce(): void {
  const hasMoved = scrollY !== arrival?.top && placeIn(address()) !== address().at;
  if (hasMoved) writeWithPlace();
}

function arrive(): void {
  clearTimeout(pendingSave);
  arrival = {};
}

/** Changes the address where the reader is, without a step for Back to undo. */
export function amend(changes: Address): void {
  arrival = undefined;
  writeWithPlace(changes);
  dispatchEvent(new Event(AMENDED));
}

/** The same, but it moves the window to where the address then leads. */
export function moveTo(changes: Address): void {
  write({ at: undefined, ...changes });
  arrive();
  dispatchEvent(new Event(AMENDED));
}

/** For the root. It is drawn again whenever the address changes, unless only by scrolling. */
export function useAddress(): Address {
  const [, setChanges] = useState(0);
  useLayoutEffect(() => {
    const redraw = (): void => setChanges((count) => count + 1);
    history.scrollRestoration = "manual";
    addEventListener(AMENDED, redraw);
    addEventListener("hashchange", () => {
      arrive();
      redraw();
    });
    addEventListener("scroll", noteScroll);
    for (const event of ["click", "keydown"]) {
      addEventListener(event, saveAtOnce, { capture: true });
    }
    new ResizeObserver(keepPlace).observe(document.body);
  }, []);
  useLayoutEffect(rememberList);
  return address();
}

/** For the frame of a page, which is drawn whenever its content is. */
export function useKeptPlace(): void {
  useLayoutEffect(keepPlace);
}

/** Puts the focus on an element when a page comes back, without moving the window. */
export function useFocusOnReturn(find: () => HTMLElement | undefined): void {
  useEffect(() => find()?.focus({ preventScroll: true }), []);
}
