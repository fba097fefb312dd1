/** What a sound tool makes of an edit. */
import type { Replacement } from "../../domain/logged-session.ts";

/** The edit as it fits the text. A patch ends each line with a break, which the file's last may lack. */
function fitted(text: string, edit: Replacement): Replacement | undefined {
  if (edit.old === "") return undefined;
  if (text.includes(edit.old)) return edit;
  const old = edit.old.slice(0, -1);
  const isLastLine = edit.matches === "first" && old !== "" && text.endsWith(old);
  return isLastLine ? { ...edit, old, new: edit.new.replace(/\n$/, "") } : undefined;
}

/** The text as the edit should leave it. No character of `new` is special. */
export function edited(text: string, edit: Replacement): string {
  const literal = (): string => edit.new;
  return edit.matches === "all"
    ? text.replaceAll(edit.old, literal)
    : text.replace(edit.old, literal);
}

interface Tried {
  text: string;
  /** As they fit the file, without those that change nothing, which some tools refuse. */
  edits: Replacement[];
  areUnique: boolean;
}

/** Undefined unless a sound tool would apply them all. */
export function tryEdits(
  start: string | undefined,
  edits: readonly Replacement[],
): Tried | undefined {
  if (start === undefined) return undefined;
  const tried: Tried = { text: start, edits: [], areUnique: true };
  for (const given of edits) {
    const edit = fitted(tried.text, given);
    if (!edit) return undefined;
    const isUnique = tried.text.indexOf(edit.old) === tried.text.lastIndexOf(edit.old);
    if (!isUnique && !edit.matches) return undefined;
    tried.areUnique &&= isUnique;
    if (edit.old !== edit.new) tried.edits.push(edit);
    tried.text = edited(tried.text, edit);
  }
  return tried.edits.length > 0 ? tried : undefined;
}
