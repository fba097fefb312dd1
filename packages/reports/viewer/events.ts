import { useLayoutEffect, useState } from "preact/hooks";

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
