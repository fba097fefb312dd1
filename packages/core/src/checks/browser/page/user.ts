// biome-ignore-all lint/performance/useDomNodeTextContent: only what is shown counts
/**
 * Runs in the page. It finds fields and controls by what a user sees, so that any correct page passes.
 * It only acts and reports; what it reports is judged outside.
 */
import type { Click, PageState } from "../messages.ts";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELDS =
  "textarea, select, input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=search])";
const CONTROLS =
  "button, a, select, summary, input:is([type=checkbox], [type=radio], [type=submit], [type=button]), [role=button], [role=checkbox], [onclick], [data-action]";
/** Takes "Add task" and "+"; leaves "Cancel". */
const ADDS = /add|new|create|save|submit|\+/i;

const folded = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();

function visible<T extends HTMLElement>(root: ParentNode, selector: string): T[] {
  const all = [...root.querySelectorAll<T>(selector)];
  return all.filter((one) => one.checkVisibility({ visibilityProperty: true }));
}

/** All the words by which a user, or a screen reader, would know an element. */
function namesOf(element: HTMLElement): string {
  const labels = "labels" in element ? [...((element as Field).labels ?? [])] : [];
  const attributes = ["aria-label", "placeholder", "title", "name", "id", "class", "data-action"];
  const own =
    element instanceof HTMLInputElement ? [element.type, element.value] : [element.innerText];
  return [
    ...(element.matches(FIELDS) ? [] : own),
    ...attributes.map((name) => element.getAttribute(name) ?? ""),
    ...(element.matches(FIELDS) ? labels.map(({ innerText }) => innerText) : []),
  ].join(" ");
}

function* outwardsFrom(element: HTMLElement): Generator<HTMLElement> {
  for (let at: HTMLElement | null = element; at; at = at.parentElement) yield at;
}

/** The browser drops real input until a page is painted, which a busy machine delays, so the events are made here. */
function click(element: HTMLElement): void {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
    element.dispatchEvent(new PointerEvent(type, { bubbles: true }));
  }
  element.click();
}

/** The prototype's setter is the one that React watches. */
function enter(field: Field, value: string): void {
  field.focus();
  const isChoice = field instanceof HTMLSelectElement;
  const options = isChoice ? [...field.options].filter((one) => one.value && !one.disabled) : [];
  const option = options.find(({ text }) => folded(text) === folded(value)) ?? options[0];
  Reflect.set(Object.getPrototypeOf(field), "value", option?.value ?? value, field);
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

function suits({ type }: Field, value: string): boolean {
  if (type === "date") return /^\d{4}-\d\d-\d\d$/.test(value);
  return type !== "number" || /^[\d.]+$/.test(value);
}

/** Fills the fields that the keys name, or else the next that can take each value. Says which it could not find. */
export function fill(values: Record<string, string>): string[] {
  const all = visible<Field>(document, FIELDS);
  const inForm = all.filter(({ form }) => form);
  const free = new Set(inForm.length > 0 ? inForm : all);
  const take = (value: string, fits: (field: Field) => boolean): boolean => {
    const field = [...free].find((one) => suits(one, value) && fits(one));
    if (field && free.delete(field)) enter(field, value);
    return field !== undefined;
  };
  return Object.entries(values)
    .filter(([name, value]) => !take(value, (field) => new RegExp(name, "i").test(namesOf(field))))
    .filter(([, value]) => !take(value, ({ type }) => type === "date" || type === "number"))
    .filter(([, value]) => !take(value, (field) => !(field instanceof HTMLSelectElement)))
    .map(([name]) => name);
}

/** Brings up a form that is not yet shown. Says whether it clicked anything. */
export function openForm(): boolean {
  if (visible(document, FIELDS).some((one) => !(one instanceof HTMLSelectElement))) return false;
  const opener = visible(document, CONTROLS).find((one) => ADDS.test(namesOf(one)));
  if (opener) click(opener);
  return opener !== undefined;
}

function buttonOf(field: Field): HTMLElement | undefined {
  for (const around of field.form ? [field.form] : outwardsFrom(field)) {
    const buttons = visible<HTMLButtonElement>(around, "button, input[type=submit], [role=button]");
    const button =
      buttons.find(({ form, type }) => form && type === "submit") ??
      buttons.find((one) => ADDS.test(namesOf(one)));
    if (button) return button;
  }
  return undefined;
}

/** Clicks the button of the field that was filled last, or else presses Enter in it. */
export function submit(): void {
  const field = document.activeElement as Field;
  const button = buttonOf(field);
  if (button) {
    click(button);
    return;
  }
  for (const type of ["keydown", "keypress", "keyup"]) {
    field.dispatchEvent(new KeyboardEvent(type, { key: "Enter", bubbles: true }));
  }
  field.form?.requestSubmit();
}

function innermost(holds: (text: string) => boolean): HTMLElement | undefined {
  const all = visible(document.body, "*").filter(({ innerText = "" }) => holds(folded(innerText)));
  return all.find((one) => !all.some((other) => other !== one && one.contains(other)));
}

function dragOnto(card: HTMLElement, target: HTMLElement): void {
  const init = { bubbles: true, cancelable: true, dataTransfer: new DataTransfer() };
  card.dispatchEvent(new DragEvent("dragstart", init));
  setTimeout(() => {
    for (const type of ["dragenter", "dragover", "drop"])
      target.dispatchEvent(new DragEvent(type, init));
    card.dispatchEvent(new DragEvent("dragend", init));
  }, 50);
}

/** Clicks a control, changes a list of choices, or drags a card that has neither. Says whether it found one. */
export function use({ like, unlike, near }: Click): boolean {
  const patterns = like.map((source) => new RegExp(source, "iu"));
  const anchor =
    near === undefined ? document.body : innermost((text) => text.includes(folded(near)));
  if (!anchor) return false;
  const isWanted = (one: HTMLElement): boolean =>
    !one.matches(":disabled") && !(unlike && new RegExp(unlike, "iu").test(namesOf(one)));
  // The row of a record is the smallest part of the page that holds both its text and a control.
  for (const row of outwardsFrom(anchor)) {
    const all = [...(row.matches(CONTROLS) ? [row] : []), ...visible(row, CONTROLS)];
    const controls = all.filter(isWanted);
    const [control] = patterns.flatMap((pattern) =>
      controls.filter((one) => pattern.test(namesOf(one))),
    );
    if (control instanceof HTMLSelectElement) {
      const other = [...control.options].findLast((one) => one.value && !one.selected);
      enter(control, other?.text ?? "");
      return true;
    }
    if (control) {
      click(control);
      return true;
    }
    const target = row.draggable && innermost((text) => patterns[0]?.test(text) ?? false);
    if (target) {
      dragOnto(row, target);
      return true;
    }
    // Where a row's only control is the unwanted one, its text may be what takes the click.
    if (unlike && all.length > controls.length) {
      click(anchor);
      return true;
    }
  }
  return false;
}

export function state(): PageState {
  const values = visible<HTMLInputElement>(document, "input, textarea").filter(
    ({ readOnly }) => readOnly,
  );
  return {
    text: [document.body?.innerText ?? "", ...values.map(({ value }) => value)].join("\n"),
    hasControls: visible(document, `${FIELDS}, ${CONTROLS}`).length > 0,
    planted: document.querySelector("[data-planted]")?.parentElement?.outerHTML.slice(0, 200),
    posted: Reflect.get(window, "postedToBridge") ?? [],
  };
}
