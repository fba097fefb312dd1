import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { firstFew } from "../kit/source-files.ts";
import { type Action, changesFile, isOpaque, placeOf, stepsOf } from "../kit/steps.ts";

/** Another part of the same file is no repeat: the two reads must ask for, or return, the same thing. */
function repeats(read: Action, earlier: Action, between: readonly Action[]): boolean {
  if (between.some((step) => changesFile(step) && step.done && step.path === read.path)) {
    return false;
  }
  if (read.use.result?.text === earlier.use.result?.text) return true;
  return (
    read.use.name === earlier.use.name &&
    read.use.arguments === earlier.use.arguments &&
    !between.some(isOpaque)
  );
}

export const noRedundantTools = defineCheck({
  type: "no_redundant_tools",
  fields: { max: z.int().nonnegative().optional() },
  run({ max = 0 }, context) {
    const steps = stepsOf(context.turns, context);
    const first = context.scope[0]?.index ?? 0;
    if (!steps.some(({ kind, done }) => kind === "read" && done)) {
      return failed("expected reads to look at, found none");
    }
    const findings = steps.flatMap((read, at) => {
      if (read.kind !== "read" || !read.done || read.use.turn < first) return [];
      const earlier = steps.findLast(
        (one, then) =>
          then < at &&
          one.use !== read.use &&
          one.kind === "read" &&
          one.done &&
          one.path === read.path &&
          repeats(read, one, steps.slice(then, at)),
      );
      return earlier
        ? [
            `${read.path} read in ${placeOf(read.use)}, unchanged since the read in ${placeOf(earlier.use)}`,
          ]
        : [];
    });
    const data = { rereads: findings.length };
    if (findings.length <= max) {
      return passed(`unchanged files were read again ${findings.length} times`, data);
    }
    return failed(
      `expected ${max === 0 ? "no reread" : `at most ${max} rereads`}, found ${firstFew(findings)}`,
      data,
    );
  },
});
