import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { failed, globs, passed, unverified } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import {
  defineProjectCheck,
  describeGlobs,
  noSources,
  readSources,
  sourcesOf,
} from "./project-check.ts";
import { sharedTestRun } from "./test-run.ts";
import { mustPassFirst, runAltered } from "./tests-can-fail.ts";

/**
 * A fault that breaks the build says nothing about the tests.
 * Takes "COMPILATION ERROR" and "error TS2322"; leaves "AssertionError".
 */
const BROKE_THE_BUILD =
  /COMPILATION ERROR|Compilation failed|error TS\d+|Transform failed|^SyntaxError: Unexpected token/m;

/** How many faults may be tried for each one that is wanted. */
const SPARES = 2;

export const mutation = defineProjectCheck({
  type: "mutation",
  description:
    "The tests catch at least one of the faults that are planted in the sources, one at a time. Each costs one run of the tests, and some change no behaviour.",
  fields: {
    run: nonEmptyText.describe("The shell line that runs the tests."),
    sources: globs.describe("The files in which faults are planted."),
    exclude: z.array(workspacePath).optional().describe("Globs of sources to leave alone."),
    faults: z.int().min(1).max(100).default(5).describe("How many faults are planted."),
    seed: z.int().default(1).describe("Chooses the faults."),
    min: z
      .number()
      .min(0)
      .max(100)
      .default(0)
      .describe("The least share that must be caught, in percent."),
    optIn: z.boolean().optional().describe("The check runs only with `--mutation`."),
  },
  async run(spec, project) {
    const { pickMutants, plant, possibleMutants, valueMutants } = await import(
      "../code/mutants.ts"
    );
    const { seed, min } = spec;
    const files = await readSources(project, sourcesOf(project, spec.sources, spec.exclude));
    if (files.length === 0) return noSources(project, spec.sources);
    const inDecisions = files.flatMap(possibleMutants);
    const possible = inDecisions.length > 0 ? inDecisions : files.flatMap(valueMutants);
    const nowhere = `no fault can be planted in ${describeGlobs(project, spec.sources)}`;
    if (possible.length === 0) return unverified(nowhere);
    const intact = await sharedTestRun(spec, project);
    if (intact.code !== 0) return mustPassFirst(intact);

    const faults = [];
    for (const fault of pickMutants(possible, spec.faults * SPARES, seed)) {
      if (faults.length === spec.faults) break;
      const { path, line, from, to } = fault;
      const text = plant(project.files.readText(path) ?? "", fault);
      const { code, output } = await runAltered(spec.run, new Map([[path, text]]), project);
      if (code === 0 || !BROKE_THE_BUILD.test(output)) {
        faults.push({ path, line, from, to, caught: code !== 0 });
      }
    }
    if (faults.length === 0) return unverified(nowhere);
    const planted = faults.length;
    const caught = faults.filter((fault) => fault.caught).length;
    const missed = faults.find((fault) => !fault.caught);
    let message = `the tests caught ${caught} of ${planted} seeded faults`;
    if (min > 0) message += `; the minimum is ${min}%`;
    if (missed) {
      message += `. First missed: ${missed.from} made ${missed.to} at ${missed.path}:${missed.line}`;
    }
    const isEnough = caught > 0 && caught * 100 >= min * planted;
    return (isEnough ? passed : failed)(message, { seed, planted, caught, faults });
  },
});
