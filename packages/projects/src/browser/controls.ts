// biome-ignore-all lint/performance/useDomNodeTextContent: only what is shown counts
/** Finds fields and controls by what a user sees, so that any correct page passes, and uses them with real input. */
import type { Locator, Page } from "playwright-core";
import type { AcceptanceStep } from "../acceptance/step.ts";

export const FIELDS =
  "textarea, select, input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=search], [type=file], [type=color], [type=range], [type=image])";
export const CONTROLS =
  "button, a, select, summary, input:is([type=checkbox], [type=radio], [type=submit], [type=button]), [role=button], [role=checkbox], [onclick], [data-action]";
const BUTTONS = "button, input[type=submit], [role=button]";
/** Takes "Add task" and "+"; leaves "Cancel". */
const ADDS = /add|new|create|save|submit|\+/i;

interface Seen {
  locator: Locator;
  /** All the words by which a user, or a screen reader, would know it. */
  names: string;
  type: string;
  isInForm: boolean;
  isUsable: boolean;
  /** The texts of a list's choices that have a value. */
  choices?: { label: string; isChosen: boolean }[];
}

/** Style sheets change letter case and spacing. */
export const folded = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();

async function visible(all: Locator): Promise<Seen[]> {
  const described = await all.evaluateAll(
    (elements, fields) =>
      elements.map((one) => {
        const attributes = "aria-label placeholder title name id class data-action".split(" ");
        const own = one.matches("input") ? [one.type, one.value] : [one.innerText];
        const labels = [...(one.labels ?? [])].map((label) => label.innerText);
        const words = one.matches(fields) ? labels : own;
        const choices = one.matches("select") ? [...one.options] : undefined;
        return {
          isShown: one.checkVisibility({ visibilityProperty: true }),
          names: [...words, ...attributes.map((name) => one.getAttribute(name))].join(" "),
          type: one.type ?? "",
          isInForm: Boolean(one.form),
          isUsable: !one.matches(":disabled, [aria-disabled=true], [readonly]"),
          choices: choices
            ?.filter(({ value, disabled }) => value && !disabled)
            .map(({ label, selected }) => ({ label, isChosen: selected })),
        };
      }),
    FIELDS,
  );
  return described.flatMap((one, at) => (one.isShown ? [{ ...one, locator: all.nth(at) }] : []));
}

async function click({ locator, type }: Pick<Seen, "locator" | "type">): Promise<void> {
  // A styled box hides the real one, and an icon whose font lies on the internet has no size here.
  const isOutOfReach = type === "checkbox" || type === "radio" || !(await locator.isVisible());
  await (isOutOfReach ? locator.dispatchEvent("click") : locator.click({ noWaitAfter: true }));
}

async function outwardsFrom(inner: Locator): Promise<Locator[]> {
  return (await inner.locator("xpath=ancestor-or-self::*").all()).reverse();
}

function suits({ type }: Seen, value: string): boolean {
  if (type === "date") return /^\d{4}-\d\d-\d\d$/.test(value);
  return type !== "number" || /^[\d.]+$/.test(value);
}

async function enter({ locator, choices }: Seen, value: string): Promise<void> {
  if (!choices) return locator.fill(value);
  const choice = choices.find(({ label }) => folded(label) === folded(value)) ?? choices[0];
  if (choice) await locator.selectOption({ label: choice.label });
}

/** Brings up a form that is not yet shown. Says whether it clicked anything. */
export async function openForm(page: Page): Promise<boolean> {
  if ((await visible(page.locator(FIELDS))).some(({ choices }) => !choices)) return false;
  const controls = await visible(page.locator(CONTROLS));
  const opener = controls.find(({ names, isUsable }) => isUsable && ADDS.test(names));
  if (opener) await click(opener);
  return opener !== undefined;
}

/** Clicks the field's button, or else presses Enter in it. */
async function submitFrom({ locator, isInForm }: Seen): Promise<void> {
  const form = locator.locator("xpath=ancestor::form");
  for (const around of isInForm ? [form] : await outwardsFrom(locator)) {
    const buttons = await visible(around.locator(BUTTONS));
    const button =
      buttons.find((one) => one.isInForm && one.type === "submit") ??
      buttons.find(({ names }) => ADDS.test(names));
    // A page may refuse bad input by disabling its button.
    if (button) return button.isUsable ? click(button) : undefined;
  }
  await locator.press("Enter", { noWaitAfter: true });
}

/** Fills the fields that the keys name, or else the next that can take each value. Says which it could not find. */
export async function submit(
  page: Page,
  values: Record<string, string>,
  settle: () => Promise<unknown>,
): Promise<string[]> {
  const all = (await visible(page.locator(FIELDS))).filter(({ isUsable }) => isUsable);
  const inForm = all.filter(({ isInForm }) => isInForm);
  const free = new Set(inForm.length > 0 ? inForm : all);
  const entries = new Map<Seen, string>();
  const take = (value: string, fits: (field: Seen) => boolean): boolean => {
    const field = [...free].find((one) => suits(one, value) && fits(one));
    if (field && free.delete(field)) entries.set(field, value);
    return field !== undefined;
  };
  const unfilled = Object.entries(values)
    .filter(([name, value]) => !take(value, ({ names }) => new RegExp(name, "i").test(names)))
    .filter(([, value]) => !take(value, ({ type }) => type === "date" || type === "number"))
    .filter(([, value]) => !take(value, ({ choices }) => !choices))
    .map(([name]) => name);
  if (unfilled.length > 0) return unfilled;
  for (const [field, value] of entries) await enter(field, value);
  // A button may be enabled only once the page has heard the input.
  await settle();
  const last = [...entries.keys()].at(-1) ?? [...free][0];
  if (!last) return ["anything"];
  await submitFrom(last);
  return [];
}

/**
 * Clicks a control, changes a list of choices, or drags a card that has neither. Says whether it found one.
 * The step has patterns for the control's name, the most wanted first, and perhaps text that stands `near` it.
 */
export async function use(page: Page, step: AcceptanceStep): Promise<boolean> {
  const { click: like = [], unlike, near } = step;
  const patterns = [like].flat().map((source) => new RegExp(source, "iu"));
  const shown = (text: string | RegExp): Locator =>
    page.getByText(text).filter({ visible: true }).first();
  const anchor = near === undefined ? page.locator("body") : shown(near);
  const isWanted = ({ names, isUsable }: Seen): boolean =>
    isUsable && !(unlike && new RegExp(unlike, "iu").test(names));
  // The row of a record is the smallest part of the page that holds both its text and a control.
  for (const row of await outwardsFrom(anchor)) {
    const all = await visible(row.and(page.locator(CONTROLS)).or(row.locator(CONTROLS)));
    const controls = all.filter(isWanted);
    const [control] = patterns.flatMap((one) => controls.filter(({ names }) => one.test(names)));
    const target = shown(patterns[0] ?? "");
    if (control?.choices) {
      await enter(control, control.choices.findLast(({ isChosen }) => !isChosen)?.label ?? "");
    } else if (control) {
      await click(control);
    } else if ((await row.getAttribute("draggable")) === "true" && (await target.count()) > 0) {
      await row.dragTo(target);
    } else if (unlike && all.length > controls.length) {
      // Where a row's only control is the unwanted one, its text may be what takes the click.
      await click({ locator: anchor, type: "" });
    } else continue;
    return true;
  }
  return false;
}
