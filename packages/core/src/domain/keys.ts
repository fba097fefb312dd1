/** What a user does at a terminal's keyboard. Suites and agent files write it in the same way. */

import { offerChoices } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { patternField } from "../analysis/text/pattern.ts";

/** What an xterm sends for each key. */
const NAMED_KEYS: Record<string, string> = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  space: " ",
  backspace: "\x7f",
  delete: "\x1b[3~",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  pageup: "\x1b[5~",
  pagedown: "\x1b[6~",
};
const CONTROL_MASK = 0x1f;

/** The bytes of a key such as `enter`, `y`, `ctrl+c` or `alt+enter`; undefined if there is no such key. */
export function bytesOfKey(name: string): string | undefined {
  if ([...name].length === 1) return name;
  const key = name.toLowerCase();
  if (Object.hasOwn(NAMED_KEYS, key)) return NAMED_KEYS[key];
  if (/^ctrl\+[a-z]$/.test(key)) return String.fromCharCode(key.charCodeAt(5) & CONTROL_MASK);
  const modified = key.startsWith("alt+") ? bytesOfKey(key.slice("alt+".length)) : undefined;
  return modified && `\x1b${modified}`;
}

export const keyField = z.string().superRefine((name, issues) => {
  if (bytesOfKey(name) !== undefined) return;
  const known = [...Object.keys(NAMED_KEYS), "ctrl+LETTER", "alt+KEY", "or one character"];
  const message = `is not a key. ${offerChoices(name, known)} Write text as { type: TEXT }.`;
  issues.addIssue({ code: "custom", message });
});

const keyStep = z.union([
  keyField,
  // YAML reads the key 1 as a number.
  z.int().min(0).max(9),
  z.strictObject({ type: z.string().min(1).describe("Types this text, with no Enter.") }),
  z.strictObject({
    waitFor: patternField.describe("Waits until the screen matches. After 30 s the turn fails."),
  }),
]);
export const keysField = z.array(keyStep).min(1);
export type KeyStep = z.infer<typeof keyStep>;

/** Stands for a prompt in reports and cassettes. `[{ type: "/model" }, "enter"]` gives `/model<enter>`. */
export function describeKeys(keys: readonly KeyStep[]): string {
  const typed = keys.map((step) => {
    if (typeof step !== "object") return `<${step}>`;
    return "type" in step ? step.type : "";
  });
  return typed.join("") || "<wait>";
}
