import { dirname, resolve } from "node:path";
import { readDataFile } from "@dhelix-e2e/base/input/data-file";
import { formatVersion, nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { readTextFile } from "@dhelix-e2e/base/input/text-file";
import type { Script, ScriptAction, ScriptStep } from "@dhelix-e2e/fixtures/actions";
import * as z from "zod";

const verbs = {
  write: z
    .strictObject({
      path: nonEmptyText,
      content: z.string().optional(),
      from: nonEmptyText.optional(),
    })
    .refine(
      ({ content, from }) => (content === undefined) !== (from === undefined),
      'needs either "content" or "from"',
    )
    .optional(),
  edit: z.strictObject({ path: nonEmptyText, old: z.string().min(1), new: z.string() }).optional(),
  read: nonEmptyText.optional(),
  search: nonEmptyText.optional(),
  run: nonEmptyText.optional(),
};

const hasOneVerb = (step: object): boolean => Object.keys(step).length === 1;
const ONE_VERB = "must hold exactly one of write, edit, read, search, run, say and parallel";

const action = z.strictObject(verbs).refine(hasOneVerb, ONE_VERB);
const step = z
  .strictObject({
    ...verbs,
    say: nonEmptyText.optional(),
    parallel: z.array(action).min(1).optional(),
  })
  .refine(hasOneVerb, ONE_VERB);
const steps = z
  .array(step)
  .min(1)
  .refine(
    (all) => all.findIndex((one) => one.say) === all.length - 1,
    'must end with their only "say", which ends the turn',
  );

export const scriptFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  turns: z.array(z.strictObject({ steps })),
});

/** A script, and the files that its `from` fields named. */
export function loadScript(path: string): { script: Script; sources: string[] } {
  const sources = [path];

  function toAction({ write, edit, read, search, run }: z.infer<typeof action>): ScriptAction {
    if (write?.from !== undefined) {
      const file = resolve(dirname(path), write.from);
      sources.push(file);
      return { verb: "write", path: write.path, content: readTextFile(file) };
    }
    if (write) return { verb: "write", path: write.path, content: write.content ?? "" };
    if (edit) return { verb: "edit", ...edit };
    if (read !== undefined) return { verb: "read", path: read };
    return search === undefined
      ? { verb: "run", command: run ?? "" }
      : { verb: "search", pattern: search };
  }

  function toStep(given: z.infer<typeof step>): ScriptStep {
    return given.say === undefined
      ? { actions: (given.parallel ?? [given]).map(toAction) }
      : { say: given.say, actions: [] };
  }

  return {
    script: readDataFile(path, scriptFileSchema).turns.map((turn) => turn.steps.map(toStep)),
    sources,
  };
}
