/** How a user names a run: by its id or the start of it, as `last`, or by a label. */
import { InputError } from "@dhelix-e2e/base";

const MAX_IDS_SHOWN = 10;
const START_OF_ID = /^\d[\da-f-]*$/;
const LABEL = /^[A-Za-z0-9][\w.-]{0,63}$/;
/** Takes `last`, `last~1` and `nightly~2`. */
const NAME_AND_STEPS = /^(.*?)(?:~(\d{1,6}))?$/s;

/** The runs among which one is looked for. */
export interface RunIndex {
  /** The newest `limit` that start with `prefix`, oldest first. */
  ids(limit?: number, prefix?: string): string[] | Promise<string[]>;
  /** Undefined also for a run that cannot be read. */
  labelOf(runId: string): string | undefined | Promise<string | undefined>;
}

/** Throws InputError. */
export function requireLabel(label: string): void {
  if (LABEL.test(label) && label !== "last" && !START_OF_ID.test(label)) return;
  throw new InputError(
    `"${label}" cannot be a run's label.`,
    'Use up to 64 letters, digits, dots, dashes and underscores, and neither "last" nor what a run id could start with.',
  );
}

/** Whether the text has the form of a run's name, as a path with a folder in it has not. */
export const couldNameRun = (text: string): boolean => LABEL.test(text.replace(/~\d+$/, ""));

/** The newest first, and no more than `limit`. */
async function idsNamed(name: string, index: RunIndex, limit: number): Promise<string[]> {
  if (name === "last") return (await index.ids(limit)).toReversed();
  const found: string[] = [];
  for (const id of (await index.ids()).toReversed()) {
    if ((await index.labelOf(id)) === name) found.push(id);
    if (found.length === limit) break;
  }
  return found;
}

async function unresolved(problem: string, index: RunIndex, prefix = ""): Promise<InputError> {
  const newest = (await index.ids(MAX_IDS_SHOWN, prefix)).toReversed();
  if (newest.length > 0) {
    return new InputError(problem, `Use "last" or one of: ${newest.join(", ")}.`);
  }
  const fix = "Start one with `dhelix-e2e run` or `dhelix-e2e enqueue`.";
  return new InputError("There are no runs yet.", fix);
}

/** A label names the newest run that has it, and `~N` after it or after `last` goes N runs back. Throws InputError. */
export async function resolveRunId(reference: string, index: RunIndex): Promise<string> {
  if (START_OF_ID.test(reference)) {
    const [id, other] = await index.ids(2, reference);
    if (other) throw await unresolved(`Several runs start with "${reference}".`, index, reference);
    if (id) return id;
    throw await unresolved(`No run starts with "${reference}".`, index);
  }
  const [, name = "", steps = "0"] = NAME_AND_STEPS.exec(reference) ?? [];
  const found = await idsNamed(name, index, Number(steps) + 1);
  const id = found[Number(steps)];
  if (id) return id;
  const problem =
    found.length > 0
      ? `There is no run ${reference}; the oldest is ${name}~${found.length - 1}.`
      : `No run has the id or the label "${name}".`;
  throw await unresolved(problem, index);
}
