import { useLayoutEffect, useState } from "preact/hooks";

const SESSION_PREFIX = "#session=";

export const sessionLink = (id: string): string => SESSION_PREFIX + encodeURIComponent(id);

/** The page's address is its state, so a session can be linked to, and Back works. */
export function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash;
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

/** Moves the focus to the next or previous element that matches. */
export function moveFocus(selector: string, step: 1 | -1): void {
  const stops = [...document.querySelectorAll<HTMLElement>(selector)];
  const at = stops.findLastIndex((stop) => stop.contains(document.activeElement));
  stops[Math.min(stops.length - 1, Math.max(0, at + step))]?.focus();
}

export function reveal(id: string): void {
  const element = document.getElementById(id);
  element?.scrollIntoView();
  element?.focus({ preventScroll: true });
}
