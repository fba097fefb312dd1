import { offerChoices, type Problem } from "@dhelix-e2e/base/input";
import { INSTRUCTION_FILE, PHASES, type SuiteDraft } from "@dhelix-e2e/core";

const MIN_FEATURES = { full: 5, quick: 1 };
const MIN_COVERAGE = 80;
const MIN_READS = 2;

function* unknownComponents({ components = {}, turns, checks }: SuiteDraft): Generator<Problem> {
  const names = Object.keys(components);
  const lists = [
    ...turns.map((turn, at) => ({ path: ["turns", at, "checks"], checks: turn.checks })),
    { path: ["checks"], checks },
  ];
  for (const list of lists) {
    for (const [at, { component, built }] of list.checks.entries()) {
      for (const name of Array.isArray(built) ? built : []) {
        if (list.checks.some((one) => one.type === "build" && one.component === name)) continue;
        const message = `names "${name}", for which this list has no build check`;
        yield { path: [...list.path, at, "built"], message };
      }
      if (typeof component !== "string" || names.includes(component)) continue;
      const fix =
        names.length > 0 ? offerChoices(component, names) : 'Declare it under "components".';
      yield { path: [...list.path, at, "component"], message: `cannot be "${component}". ${fix}` };
    }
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
      yield {
        path: ["turns", at, "prompt"],
        message: `must name ${INSTRUCTION_FILE} in the phase ${phase}`,
      };
    }
    if (phase === "review" && !checks.some(({ type }) => type === "instruction_reads")) {
      yield {
        path: ["turns", at, "checks"],
        message: "must hold an instruction_reads check in the phase review",
      };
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
    if (
      !own.some(
        ({ type, min, sources }) => type === "coverage" && Number(min) >= MIN_COVERAGE && sources,
      )
    ) {
      yield lack(`a coverage check${whose}, with sources and a min of ${MIN_COVERAGE} or more`);
    }
  }
}

/** Any suite may have components. Only a stack must have phases, and the checks that make it a stack. */
export function structureProblems(suite: SuiteDraft): Problem[] {
  const rules = suite.kind === "stack" ? [phaseProblems, turnProblems, finalProblems] : [];
  return [unknownComponents, ...rules].flatMap((rule) => [...rule(suite)]);
}
