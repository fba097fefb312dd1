import * as z from "zod";
import { readsOf } from "../../domain/reads.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { versionsOf } from "../kit/steps.ts";

export const instructionReads = defineCheck({
  type: "instruction_reads",
  fields: { min: z.int().positive().default(1) },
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
