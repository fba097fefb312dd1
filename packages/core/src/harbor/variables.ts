/** A task may ask for any variable of the host. It gets only those that the user has named. */
import { mapValues, unique } from "@dhelix-e2e/base";
import type { HarborTask, Variables } from "../domain/harbor-task.ts";

/** Only a whole value is a reference: `${NAME}` or `${NAME:-default}`. */
const REFERENCE = /^\$\{([^}:]+)(?::-(.*))?\}$/;

/** The variables that the task asks for with no default, and that are not among `given`. */
export function lackingVariables(task: HarborTask, given: readonly string[]): string[] {
  const all = [task.env, task.solutionEnv, ...task.steps.map(({ verifier }) => verifier.env)];
  const lacking = all.flatMap(Object.values).flatMap((value) => {
    const [, name, fallback] = REFERENCE.exec(value) ?? [];
    return name === undefined || fallback !== undefined || given.includes(name) ? [] : [name];
  });
  return unique(lacking);
}

export function filledIn(variables: Variables, given: Readonly<Variables>): Variables {
  return mapValues(variables, (value) => {
    const [, name, fallback = ""] = REFERENCE.exec(value) ?? [];
    if (name === undefined) return value;
    return Object.hasOwn(given, name) ? (given[name] ?? "") : fallback;
  });
}
