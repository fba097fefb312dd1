// What a page hides at first: folds, and the ends of long lists. The address says what has been brought out.
import { type ComponentChildren, createContext, toChildArray, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { counted } from "../src/model/wording.ts";
import { address, listIn } from "./address.ts";
import { amend } from "./place.ts";

const MORE_AT_A_TIME = 200;

/** The id of the part of the page that is being drawn. The name of a fold or list need be unique only there. */
export const Within = createContext("page");

interface Parent {
  children?: ComponentChildren;
}

interface MoreProps {
  shown: number;
  total: number;
  noun: string;
  /** By default it is for the page's main list. */
  onMore?(): void;
}

export function More({ shown, total, noun, onMore }: MoreProps): VNode | null {
  const rest = total - shown;
  if (rest <= 0) return null;
  const moreRows = (): void => amend({ rows: `${shown + MORE_AT_A_TIME}` });
  return (
    <button type="button" class="more" onClick={onMore ?? moreRows}>
      Show {counted(Math.min(rest, MORE_AT_A_TIME), `more ${noun}`)}
      {rest > MORE_AT_A_TIME && ` of ${rest}`}
    </button>
  );
}

/** The first items of a long list, and a button for more. */
export function useSome<T>(items: readonly T[], first: number, noun: string): [T[], VNode] {
  const id = `${useContext(Within)}.${noun}`;
  const asked = listIn(address().more);
  const limit = first + MORE_AT_A_TIME * asked.filter((one) => one === id).length;
  const askForMore = (): void => amend({ more: [...asked, id].join() });
  const more = <More shown={limit} total={items.length} noun={noun} onMore={askForMore} />;
  return [items.slice(0, limit), more];
}

type SomeProps = Parent & { first: number; noun: string; class?: string };

/** A card of the first children, with a button for more. Nothing if there are none. */
export function Some({ first, noun, class: look = "card", children }: SomeProps): VNode | null {
  const [shown, more] = useSome(toChildArray(children), first, noun);
  return shown.length > 0 ? <div class={look}>{[shown, more]}</div> : null;
}

type FoldProps = Parent & {
  summary: ComponentChildren;
  /** Until the reader chooses otherwise. */
  open?: boolean;
  class?: string;
  /** Gives its id, together with what it is within. */
  name?: string;
  /** In place of a name, for a fold that links lead to. */
  id?: string;
};

/** Its content is built only once it is open, which keeps a long session quick. */
export function Fold(props: FoldProps): VNode {
  const within = useContext(Within);
  const { summary, open = false, class: look, name, id = `${within}.${name}`, children } = props;
  const opened = listIn(address().open);
  const shut = listIn(address().shut);
  const isOpen = opened.includes(id) || (open && !shut.includes(id));
  function follow({ currentTarget }: { currentTarget: HTMLDetailsElement }): void {
    if (currentTarget.open === isOpen) return;
    const including = (field: string | undefined, isIn: boolean): string =>
      [...listIn(field).filter((one) => one !== id), ...(isIn ? [id] : [])].join();
    const now = address();
    amend({ open: including(now.open, !isOpen), shut: including(now.shut, isOpen && open) });
  }
  return (
    <details id={id} class={look} open={isOpen} onToggle={follow}>
      <summary>{summary}</summary>
      {isOpen && (
        <div class="folded stack small">
          <Within.Provider value={id}>{children}</Within.Provider>
        </div>
      )}
    </details>
  );
}
