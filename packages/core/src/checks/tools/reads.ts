/** Checks of how often the agent read a file. */
import * as z from "zod";
import { readsOf } from "../../domain/reads.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { firstFew } from "../kit/source-files.ts";
import { type Action, changesFile, isOpaque, placeOf, stepsOf, versionsOf } from "../kit/steps.ts";

export const instructionReads = defineCheck({
  type: "instruction_reads",
  description:
    "The agent read its instruction file with a tool or a command. Loading it into the system prompt does not count.",
  fields: { min: z.int().positive().default(1).describe("The fewest reads.") },
  run({ min }, context) {
    const { scope, instructionFile, files, filesAfter } = context;
    const isLink = files.exists(instructionFile) && !files.list().includes(instructionFile);
    // Not every agent marks the read of a missing file as failed.
    const existedIn = (turn: number): boolean =>
      isLink || [turn - 1, turn].some((at) => filesAfter(at).exists(instructionFile));
    const turns = scope.flatMap((turn) => {
      if (!existedIn(turn.index)) return [];
      const versions = versionsOf(instructionFile, turn.index, context);
      return readsOf(turn, instructionFile, versions).map(() => turn.index);
    });
    const message = `${instructionFile} was read ${turns.length} ${turns.length === 1 ? "time" : "times"}; the minimum is ${min}`;
    const data = { reads: turns.length, turns: [...new Set(turns)] };
    return (turns.length >= min ? passed : failed)(message, data);
  },
});

/** Another part of the same file is no repeat: the two reads must ask for, or return, the same thing. */
function repeats(read: Action, earlier: Action, between: readonly Action[]): boolean {
  const { use, path } = read;
  if (between.some((step) => changesFile(step) && step.done && step.path === path)) return false;
  if (use.result?.text === earlier.use.result?.text) return true;
  const isSameCall = use.name === earlier.use.name && use.arguments === earlier.use.arguments;
  return isSameCall && !between.some(isOpaque);
}

const isRead = ({ kind, done }: Action): boolean => kind === "read" && done;

export const noRedundantTools = defineCheck({
  type: "no_redundant_tools",
  description: "No file, or part of one, was read again unchanged.",
  fields: {
    max: z
      .int()
      .nonnegative()
      .optional()
      .describe("How many such reads are allowed. The default is 0."),
  },
  run({ max = 0 }, context) {
    const steps = stepsOf(context.turns, context);
    const first = context.scope[0]?.index ?? 0;
    if (!steps.some(isRead)) return failed("expected reads to look at, found none");
    const findings = steps.flatMap((read, at) => {
      if (!isRead(read) || read.use.turn < first) return [];
      const readsItToo = (one: Action): boolean =>
        one.use !== read.use && isRead(one) && one.path === read.path;
      const earlier = steps.findLast(
        (one, then) => then < at && readsItToo(one) && repeats(read, one, steps.slice(then, at)),
      );
      if (!earlier) return [];
      return `${read.path} read in ${placeOf(read.use)}, unchanged since the read in ${placeOf(earlier.use)}`;
    });
    const data = { rereads: findings.length };
    if (findings.length <= max) {
      return passed(`unchanged files were read again ${findings.length} times`, data);
    }
    const wanted = max === 0 ? "no reread" : `at most ${max} rereads`;
    return failed(`expected ${wanted}, found ${firstFew(findings)}`, data);
  },
});
