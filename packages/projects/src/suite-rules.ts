import { asList, unique } from "@dhelix-e2e/base";
import { offerChoices, type Problem } from "@dhelix-e2e/base/input";
import {
  type CheckSpec,
  comesToAnEnd,
  INSTRUCTION_FILE,
  namesIn,
  PHASES,
  type SuiteDraft,
} from "@dhelix-e2e/core";
import { templatesOf } from "./calls/hidden-tests.ts";

const MIN_FEATURES = { full: 5, quick: 1 };
const MIN_COVERAGE = 80;
const MIN_READS = 2;

const choicesFor = (name: string, known: string[], field: string): string =>
  known.length > 0 ? offerChoices(name, known) : `Declare it under "${field}".`;

/** A check with its path in the file, and the list in which it stands. */
type PlacedCheck = [spec: CheckSpec, path: Problem["path"], list: readonly CheckSpec[]];

function* placedChecks(suite: SuiteDraft): Generator<PlacedCheck> {
  for (const [turn, { checks }] of suite.turns.entries()) {
    for (const [at, spec] of checks.entries()) yield [spec, ["turns", turn, "checks", at], checks];
  }
  for (const [at, spec] of suite.checks.entries()) yield [spec, ["checks", at], suite.checks];
}

function* unknownComponents(suite: SuiteDraft): Generator<Problem> {
  const names = Object.keys(suite.components ?? {});
  for (const [{ component, built }, path, list] of placedChecks(suite)) {
    for (const name of asList(built)) {
      if (list.some((one) => one.type === "build" && one.component === name)) continue;
      const message = `names "${name}", for which this list has no build check`;
      yield { path: [...path, "built"], message };
    }
    if (typeof component !== "string" || names.includes(component)) continue;
    const message = `cannot be "${component}". ${choicesFor(component, names, "components")}`;
    yield { path: [...path, "component"], message };
  }
}

/** A misspelt input would reach both sides as it stands, and they would agree on it. */
function* hiddenTestProblems(suite: SuiteDraft): Generator<Problem> {
  const { solution, inputs = {} } = suite;
  const known = Object.keys(inputs);
  function* unknownNames(texts: readonly string[], path: Problem["path"]): Generator<Problem> {
    for (const name of unique(texts.flatMap(namesIn)).filter((one) => !known.includes(one))) {
      const fix = choicesFor(name, known, "inputs");
      yield { path, message: `uses <${name}>, which is no input. ${fix}` };
    }
  }
  for (const [name, choices] of Object.entries(inputs)) {
    const path = ["inputs", name];
    if (Array.isArray(choices)) yield* unknownNames(choices, path);
    if (!comesToAnEnd(name, inputs)) {
      yield { path, message: "never ends. Put a choice that does not lead back to it first." };
    }
  }
  for (const [spec, path] of placedChecks(suite)) {
    if (spec.type !== "hidden_tests") continue;
    const message = 'needs the suite\'s "solution": a script whose writes and edits solve it';
    if (solution === undefined) yield { path, message };
    const calls = templatesOf(spec).map(({ call }) => call);
    yield* unknownNames(calls, path);
  }
}

function* phaseProblems({ turns, quick }: SuiteDraft): Generator<Problem> {
  const order = `A stack's phases are, in order: ${PHASES.join(", ")}.`;
  const lacking = PHASES.filter((phase) => !turns.some((turn) => turn.phase === phase));
  if (lacking.length > 0) {
    yield { path: ["turns"], message: `lack the phase ${lacking.join(", ")}. ${order}` };
  }
  const features = turns.filter(({ phase }) => phase === "feature").length;
  const needed = MIN_FEATURES[quick ? "quick" : "full"];
  if (features > 0 && features < needed) {
    const message = `have ${features} of the phase feature, and a stack needs ${needed}. Add more, or set "quick: true".`;
    yield { path: ["turns"], message };
  }
  let reached = 0;
  for (const [at, { phase }] of turns.entries()) {
    const path = ["turns", at, "phase"];
    if (phase === undefined) yield { path, message: `is missing. ${order}` };
    else if (PHASES.indexOf(phase) < reached) {
      yield { path, message: `comes after ${PHASES[reached]}. ${order}` };
    } else reached = PHASES.indexOf(phase);
  }
}

function* turnProblems({ turns }: SuiteDraft): Generator<Problem> {
  for (const [at, { phase = "", prompt = "", checks }] of turns.entries()) {
    if (checks.length === 0) {
      yield { path: ["turns", at], message: "needs checks of its own, as it is in a stack" };
    }
    if (["init", "feature", "review"].includes(phase) && !prompt.includes(INSTRUCTION_FILE)) {
      const message = `must name ${INSTRUCTION_FILE} in the phase ${phase}`;
      yield { path: ["turns", at, "prompt"], message };
    }
    if (phase === "review" && !checks.some(({ type }) => type === "instruction_reads")) {
      const message = "must hold an instruction_reads check in the phase review";
      yield { path: ["turns", at, "checks"], message };
    }
  }
}

function* finalProblems({ components = {}, checks }: SuiteDraft): Generator<Problem> {
  const lack = (what: string): Problem => ({
    path: ["checks"],
    message: `of a stack must hold ${what}`,
  });
  if (!checks.some(({ type, min }) => type === "instruction_reads" && Number(min) >= MIN_READS)) {
    yield lack(`an instruction_reads check with a min of ${MIN_READS} or more`);
  }
  const names = Object.keys(components);
  for (const name of names.length > 0 ? names : [undefined]) {
    const own = checks.filter(({ component }) => component === name);
    const whose = name === undefined ? "" : ` for ${name}`;
    for (const type of ["build", "tests"]) {
      if (!own.some((check) => check.type === type)) yield lack(`a ${type} check${whose}`);
    }
    const coverage = own.filter(({ type }) => type === "coverage");
    if (!coverage.some(({ min, sources }) => Number(min) >= MIN_COVERAGE && sources)) {
      yield lack(`a coverage check${whose}, with sources and a min of ${MIN_COVERAGE} or more`);
    }
  }
}

/** Any suite may have components. Only a stack must have phases, and the checks that make it a stack. */
export function suiteProblems(suite: SuiteDraft): Problem[] {
  const rules = suite.kind === "stack" ? [phaseProblems, turnProblems, finalProblems] : [];
  return [unknownComponents, ...rules, hiddenTestProblems].flatMap((rule) => [...rule(suite)]);
}
