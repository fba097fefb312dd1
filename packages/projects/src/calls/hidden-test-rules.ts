import type { Problem } from "@dhelix-e2e/base/input/fields";
import { offerChoices } from "@dhelix-e2e/base/input/suggest";
import { comesToAnEnd, type Inputs, namesIn } from "@dhelix-e2e/core/domain/inputs";
import type { SuiteDraft } from "@dhelix-e2e/core/plugins/plugin";
import { templatesOf } from "./hidden-tests.ts";

function* unknownNames(
  texts: readonly string[],
  inputs: Inputs,
  path: Problem["path"],
): Generator<Problem> {
  const known = Object.keys(inputs);
  for (const name of new Set(texts.flatMap(namesIn))) {
    if (known.includes(name)) continue;
    const fix = known.length > 0 ? offerChoices(name, known) : 'Declare it under "inputs".';
    yield { path, message: `uses <${name}>, which is no input. ${fix}` };
  }
}

/** A misspelt input would reach both sides as it stands, and they would agree on it. */
export function* hiddenTestProblems({
  solution,
  inputs = {},
  turns,
  checks,
}: SuiteDraft): Generator<Problem> {
  for (const [name, choices] of Object.entries(inputs)) {
    const path = ["inputs", name];
    if (Array.isArray(choices)) yield* unknownNames(choices, inputs, path);
    if (!comesToAnEnd(name, inputs)) {
      yield { path, message: "never ends. Put a choice that does not lead back to it first." };
    }
  }
  const placed = [
    ...turns.flatMap((turn, index) =>
      turn.checks.map((spec, at) => ({ spec, path: ["turns", index, "checks", at] })),
    ),
    ...checks.map((spec, at) => ({ spec, path: ["checks", at] })),
  ];
  for (const { spec, path } of placed.filter((one) => one.spec.type === "hidden_tests")) {
    if (solution === undefined) {
      yield {
        path,
        message: 'needs the suite\'s "solution": a script whose writes and edits solve it',
      };
    }
    yield* unknownNames(
      templatesOf(spec).map(({ call }) => call),
      inputs,
      path,
    );
  }
}
