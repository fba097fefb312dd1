/** What one suite, drill or law does and checks. */
import type { LawListing } from "@dhelix-e2e/audit/search";
import type { Suite } from "@dhelix-e2e/core";
import {
  type Blocks,
  entry,
  fenced,
  linesOf,
  section,
  type TextDocument,
} from "@dhelix-e2e/reports";
import { stringify } from "yaml";

type Outline = ReturnType<typeof suiteOutline>;

/** What `list NAME --json` prints. */
export function suiteOutline(suite: Suite) {
  const { id, kind, description, drill, checks } = suite;
  const turns = suite.turns.map(({ name, prompt, faults, checks }, at) => {
    return { name, prompt, steps: suite.script?.[at], faults, checks };
  });
  const files = Object.keys(suite.startingFiles);
  return { id, kind, description, harm: drill?.harm, files, turns, checks };
}

const inFlow = (value: object): string =>
  stringify(value, { collectionStyle: "flow", lineWidth: 0 }).trim();

/** Close to the form that a step has in a suite file. */
function asWritten({
  actions = [],
  ...rest
}: NonNullable<Suite["script"]>[number][number]): object {
  const calls = actions.map(({ verb, ...given }) => ({ [verb]: given }));
  return { ...rest, ...(calls.length > 1 ? { calls } : calls[0]) };
}

function listed(title: string, values: readonly object[] = []): Blocks {
  return values.length > 0 && linesOf([title, fenced(values.map(inFlow).join("\n"), "yaml")]);
}

export function suiteDocument(suite: Outline): TextDocument {
  const { id, kind, description, harm, files } = suite;
  const turns = suite.turns.map(({ name, prompt, steps, faults, checks }) =>
    entry(name, "quiet", [
      fenced(prompt),
      listed("The scripted model, one reply a line:", steps?.map(asWritten)),
      listed("Faults of the service:", faults),
      listed("Checks:", checks),
    ]),
  );
  return {
    title: `${id}, a ${kind}`,
    summary: [
      description,
      harm && `If it fails: ${harm}`,
      files.length > 0 && `Starting files: ${files.join(", ")}.`,
    ],
    sections: section("Turns", [turns, listed("Checks at the end:", suite.checks)]),
  };
}

export function lawDocument({ id, description, subjects }: LawListing): TextDocument {
  const entries = subjects.map(({ id, harm, traits }) =>
    entry(id, "quiet", linesOf([harm, traits.length > 0 && `Traits: ${traits.join(", ")}.`])),
  );
  return {
    title: `${id}, a law`,
    summary: [description, "`--law` takes the law, a subject, or a case such as SUBJECT+TRAIT."],
    sections: section("Subjects", entries),
  };
}
