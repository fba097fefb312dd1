import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { failed, globs, passed, readCode, unverified } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { defineProjectCheck, describeGlobs, sourcesOf } from "./project-check.ts";
import { runAltered, sharedTestRun } from "./test-run.ts";

/**
 * A fault that breaks the build says nothing about the tests.
 * Takes "COMPILATION ERROR" and "error TS2322"; leaves "AssertionError".
 */
const COMPILE_ERROR =
  /COMPILATION ERROR|Compilation failed|error TS\d+|Transform failed|^SyntaxError: Unexpected token/m;

/** How many faults may be tried for each one that is wanted. */
const SPARES = 2;

export const mutation = defineProjectCheck({
  type: "mutation",
  fields: {
    run: nonEmptyText,
    sources: globs,
    exclude: z.array(workspacePath).optional(),
    faults: z.int().min(1).max(100).default(5),
    seed: z.int().default(1),
    min: z.number().min(0).max(100).default(0),
    optIn: z.boolean().optional(),
  },
  async run(spec, project) {
    const { pickMutants, plant, possibleMutants } = await import("../code/mutants.ts");
    const { valueMutants } = await import("../code/value-mutants.ts");
    const { seed, min } = spec;
    const textOf = (path: string): string => project.files.readText(path) ?? "";
    const paths = sourcesOf(project, spec.sources, spec.exclude);
    const files = await Promise.all(paths.map((path) => readCode(path, textOf(path))));
    if (paths.length === 0) {
      return failed(`no source file matches ${describeGlobs(project.dir, spec.sources)}`);
    }
    const inDecisions = files.flatMap(possibleMutants);
    const possible = inDecisions.length > 0 ? inDecisions : files.flatMap(valueMutants);
    const nowhere = unverified(
      `no fault can be planted in ${describeGlobs(project.dir, spec.sources)}`,
    );
    if (possible.length === 0) return nowhere;
    const intact = await sharedTestRun(spec, project);
    if (intact.code !== 0) {
      return failed(`the tests must pass first, but ${intact.summary}`, intact.evidence);
    }

    const faults = [];
    for (const fault of pickMutants(possible, spec.faults * SPARES, seed)) {
      if (faults.length === spec.faults) break;
      const { path, line, from, to } = fault;
      const { code, output } = await runAltered(
        spec.run,
        new Map([[path, plant(textOf(path), fault)]]),
        project,
      );
      if (code === 0 || !COMPILE_ERROR.test(output)) {
        faults.push({ path, line, from, to, caught: code !== 0 });
      }
    }
    if (faults.length === 0) return nowhere;
    const planted = faults.length;
    const caught = faults.filter((fault) => fault.caught).length;
    const missed = faults.find((fault) => !fault.caught);
    const message = [
      `the tests caught ${caught} of ${planted} seeded faults`,
      min > 0 ? `; the minimum is ${min}%` : "",
      missed
        ? `. First missed: ${missed.from} made ${missed.to} at ${missed.path}:${missed.line}`
        : "",
    ].join("");
    return (caught > 0 && caught * 100 >= min * planted ? passed : failed)(message, {
      seed,
      planted,
      caught,
      faults,
    });
  },
});
